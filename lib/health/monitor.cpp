#include "health/monitor.h"

#include <algorithm>

#include "math/elementary.h"

namespace keel {
namespace {

constexpr std::int64_t kSilenceNs = 500'000'000;

/// The longest gap in the IMU that is bridged without declaring the pose lost.
constexpr std::int64_t kMaxBridgeNs = 500'000'000;

constexpr int kStatesBeforeStepUp = 5;

/// A factor on a noise rises while innovations are too large for it, and sinks back more slowly
/// while they are not.
double follow_innovations(double scale, double nis, double tolerated_nis, double largest_scale) {
  constexpr double kGain = 0.13;
  constexpr double kLargestExcess = 8;
  const double excess = std::min(nis / tolerated_nis, kLargestExcess) - 1;
  return std::clamp(scale * exponential(kGain * excess), 1.0, largest_scale);
}

// Datasheets describe an IMU on a bench, so it is the first to be doubted.
constexpr double kImuToleratedNis = 1.3;
constexpr double kImuLargestScale = 1e3;
constexpr double kAidToleratedNis = 2;
constexpr double kAidLargestScale = 100;

}  // namespace

SensorPolicy Monitor::policy(int aid, bool settling) const {
  // Start-up compares single sparse scans, whose errors must not pass for tilt or biases.
  constexpr double kSettlingLidarScale = 9;
  // A camera follows whatever fills its view, and a LiDAR's map stays put. While a LiDAR holds
  // every direction, the cameras only help it.
  constexpr double kOutrankedScale = 25;
  const bool outranked = !is_lidar(aid) && (condition(kFirstLidar) == KEEL_CONDITION_OK ||
                                            condition(kFirstLidar + 1) == KEEL_CONDITION_OK);
  const double scale = health_[aid].variance_scale * (outranked ? kOutrankedScale : 1) *
                       (settling && is_lidar(aid) ? kSettlingLidarScale : 1);
  const Kernel kernel = condition(aid) == KEEL_CONDITION_OK ? Kernel::kHuber : Kernel::kCauchy;
  return {robust_ ? kernel : Kernel::kNone, scale, outranked, settling};
}

void Monitor::observe(int aid, std::int64_t time_ns, const SensorRecord& record, bool settling) {
  AidHealth& health = health_[aid];
  health.record = record;
  health.last_reading_ns = time_ns;
  if (record.outcome == Outcome::kFused) {
    health.last_fused_ns = time_ns;
    // The right camera shares the left one's update.
    if (!settling && aid != kRightCamera) {
      imu_noise_scale_ = {follow_innovations(imu_noise_scale_.gyro, record.rotation_nis,
                                             kImuToleratedNis, kImuLargestScale),
                          follow_innovations(imu_noise_scale_.accel, record.translation_nis,
                                             kImuToleratedNis, kImuLargestScale)};
      health.variance_scale =
          follow_innovations(health.variance_scale, record.nis, kAidToleratedNis, kAidLargestScale);
    }
  }
}

void Monitor::advance(std::int64_t time_ns, const ImuTrouble& imu) {
  now_ns_ = time_ns;
  imu_ = imu;
  keel_mode supported = KEEL_MODE_INERTIAL;
  for (int aid = 0; aid < kMaxAids; ++aid) {
    if (condition(aid) == KEEL_CONDITION_OK) {
      supported = KEEL_MODE_FULL;
    } else if (condition(aid) == KEEL_CONDITION_WEAK) {
      supported = std::min(supported, KEEL_MODE_KINEMATIC);
    }
  }
  better_in_a_row_ = supported < mode_ ? better_in_a_row_ + 1 : 0;
  if (supported > mode_ || better_in_a_row_ >= kStatesBeforeStepUp) {
    mode_ = supported;
    better_in_a_row_ = 0;
  }
  // What a robot does in a long gap has no bound, so only a sensor that watched it can vouch for
  // it.
  adrift_ = adrift_ || (imu.gap_ns > kMaxBridgeNs && supported != KEEL_MODE_FULL);
}

keel_condition Monitor::condition(int aid) const {
  const AidHealth& health = health_[aid];
  if (health.last_reading_ns == kNeverNs) {
    return now_ns_ == kNeverNs ? KEEL_CONDITION_AWAITED : KEEL_CONDITION_SILENT;
  }
  if (now_ns_ - health.last_reading_ns > kSilenceNs) {
    return KEEL_CONDITION_SILENT;
  }
  switch (health.record.outcome) {
    case Outcome::kFused:
      if (health.record.surprised) {
        return KEEL_CONDITION_DISAGREES;
      }
      return health.record.free_translations + health.record.free_rotations > 0
                 ? KEEL_CONDITION_WEAK
                 : KEEL_CONDITION_OK;
    case Outcome::kPrimed:
    case Outcome::kBlind:
      return KEEL_CONDITION_BLIND;
    default:
      return KEEL_CONDITION_DISAGREES;
  }
}

keel_condition Monitor::imu_condition() const {
  if (imu_.gap_ns > 0) {
    return KEEL_CONDITION_SILENT;
  }
  return imu_.clipped ? KEEL_CONDITION_WEAK : KEEL_CONDITION_OK;
}

keel_trust Monitor::trust(double error_bound_m) const {
  if (!(error_bound_m <= lost_bound_m_) || imu_.gap_ns > kMaxBridgeNs || adrift_) {
    return KEEL_TRUST_LOST;
  }
  bool sound = mode_ == KEEL_MODE_FULL && imu_condition() == KEEL_CONDITION_OK;
  for (int aid = 0; aid < kMaxAids; ++aid) {
    sound = sound && condition(aid) != KEEL_CONDITION_DISAGREES;
  }
  return sound ? KEEL_TRUST_GOOD : KEEL_TRUST_DEGRADED;
}

}  // namespace keel
