#include "filter/slip.h"

#include "math/chi_square.h"

namespace keel {

bool is_surprise(const PoseSolution& solution, const PoseMeasurement& measurement) {
  constexpr double kSurpriseGate = 3;
  return measurement.rank > 0 &&
         solution.nis > kSurpriseGate * chi_square_quantile(measurement.rank, kConfidence999);
}

Vec6 slip_of(const Mat6& prior_covariance, const PoseSolution& solution,
             const PoseMeasurement& measurement) {
  return solve_pose(prior_covariance * (solution.nis / measurement.rank), measurement).offset;
}

NavMatrix slip_covariance(const Vec6& slip_world) {
  // A slip may have built up this quickly, so it casts doubt on the velocity as well.
  constexpr double kSlipRate_hz = 5;
  const Vec3 speed_m_s = slip_world.tail<3>() * kSlipRate_hz;
  NavMatrix covariance = NavMatrix::Zero();
  covariance.topLeftCorner<6, 6>() = slip_world * slip_world.transpose();
  covariance.block<3, 3>(kVelocity, kVelocity) = speed_m_s * speed_m_s.transpose();
  return covariance;
}

}  // namespace keel
