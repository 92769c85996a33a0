#pragma once

#include <keel/keel.h>

#include <array>
#include <cstdint>

#include "base/time.h"
#include "filter/sensor.h"
#include "health/aids.h"

namespace keel {

struct AidHealth {
  SensorRecord record;
  double variance_scale = 1;
  std::int64_t last_reading_ns = kNeverNs;
  std::int64_t last_fused_ns = kNeverNs;
};

/// Factors on the IMU's noise, in variance.
struct NoiseScale {
  double gyro = 1;
  double accel = 1;
};

struct ImuTrouble {
  std::int64_t gap_ns;
  bool clipped;
};

/// Turns the sensors' records into their next policies, the mode and the trust.
class Monitor {
 public:
  Monitor(bool robust, double lost_bound_m) : robust_(robust), lost_bound_m_(lost_bound_m) {}

  void restart() { *this = Monitor(robust_, lost_bound_m_); }

  SensorPolicy policy(int aid, bool settling) const;
  const NoiseScale& imu_noise_scale() const { return imu_noise_scale_; }

  void observe(int aid, std::int64_t time_ns, const SensorRecord& record, bool settling);

  /// Brings the mode up to date. Once for each published state.
  void advance(std::int64_t time_ns, const ImuTrouble& imu);

  const AidHealth& health(int aid) const { return health_[aid]; }
  keel_condition condition(int aid) const;
  keel_condition imu_condition() const;
  keel_mode mode() const { return mode_; }
  keel_trust trust(double error_bound_m) const;

 private:
  bool robust_;
  double lost_bound_m_;
  std::array<AidHealth, kMaxAids> health_{};
  NoiseScale imu_noise_scale_;
  ImuTrouble imu_{0, false};
  std::int64_t now_ns_ = kNeverNs;
  keel_mode mode_ = KEEL_MODE_FULL;
  int better_in_a_row_ = 0;
  bool adrift_ = false;
};

}  // namespace keel
