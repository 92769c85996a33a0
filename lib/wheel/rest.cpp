#include "wheel/rest.h"

#include <cmath>

#include "math/chi_square.h"

namespace keel {
namespace {

/// Encoders at rest read exactly zero. Anything that they can tell from it is creep.
constexpr double kStillSpeed_m_s = 5e-4;
constexpr double kStillTurn_rad_s = 1e-3;
constexpr double kStoppedSpeed_m_s = 0.03;
constexpr std::int64_t kStillBeforeRestNs = 300'000'000;

/// How much a parked body still sways.
constexpr double kSway_rad = 1e-3;
constexpr double kSway_m = 1e-3;

}  // namespace

bool RestHold::hold(const WheelReading& reading, const BaseMotion& motion, Filter& filter) {
  if (reading.velocity_m_s.norm() > kStillSpeed_m_s ||
      std::fabs(reading.yaw_rate_rad_s) > kStillTurn_rad_s ||
      motion.velocity_m_s.norm() > kStoppedSpeed_m_s) {
    release();
    return false;
  }
  still_since_ns_ = still_since_ns_ == kMoving ? reading.time_ns : still_since_ns_;
  if (!holding_) {
    holding_ = reading.time_ns - still_since_ns_ >= kStillBeforeRestNs;
    if (holding_) {
      frame_.start(filter);
      T_frame_rest_ = frame_.T_frame_imu(filter);
    }
    return false;
  }

  const PosePrior prior = frame_.prior(filter);
  Vec6 weights;
  weights << Vec3::Constant(1 / kSway_rad), Vec3::Constant(1 / kSway_m);
  const PoseMeasurement stayed{weights.asDiagonal(),
                               weights.cwiseProduct(T_frame_rest_.minus(prior.pose)), 6};
  if (solve_pose(prior.covariance, stayed).nis > chi_square_quantile(6, kConfidence95) ||
      !frame_.fuse(stayed, filter)) {
    release();
  }
  return holding_;
}

}  // namespace keel
