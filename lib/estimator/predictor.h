#pragma once

#include <keel/keel.h>

#include <optional>

#include "estimator/imu_clock.h"
#include "filter/imu_history.h"
#include "health/monitor.h"

namespace keel {

/// Carries a published state to the present. It keeps the motion since that state integrated, so
/// that a reading and a prediction each cost one segment.
class Predictor {
 public:
  Predictor(Arena& arena, const keel_config& config);

  keel_status push(const keel_imu& reading);
  keel_status set_state(const keel_state& state);
  keel_status predict(std::int64_t now_ns, keel_prediction& prediction) const;

 private:
  struct Start {
    NavState state;
    double position_bound_m;
    double velocity_bound_m_s;
    double heading_bound_rad;
    double tilt_sigma_rad;
    double gyro_bias_sigma_rad_s;
    double accel_bias_sigma_m_s2;
    Verdict verdict;
    std::uint32_t jumps;
  };

  void catch_up();
  Verdict verdict(std::int64_t now_ns, double error_bound_m) const;
  void grow_bounds(const MotionIncrement& increment, keel_prediction& prediction) const;

  keel_imu_config imu_config_;
  Pose T_imu_base_;
  double lost_bound_m_;
  std::int64_t max_silence_ns_;
  std::int64_t max_age_ns_;
  ImuClock clock_;
  ImuHistory imu_;
  std::optional<Start> start_;
  MotionIncrement increment_;
  std::int64_t reached_ns_ = kNeverNs;
  std::int64_t guessed_until_ns_ = kNeverNs;  ///< The end of the last gap or clipped reading.
  keel_reason guess_reason_ = KEEL_REASON_NONE;
};

}  // namespace keel
