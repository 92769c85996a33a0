#include "filter/pose_measurement.h"

#include <cmath>

#include "math/symmetric.h"

namespace keel {

void PoseInformation::attenuate(const Vec6& direction, double kept) {
  const Vec6 coupling = matrix * direction;
  const double along = direction.dot(coupling);
  if (along > 0) {
    const Vec6 removed = coupling * ((1 - kept) / along);
    vector -= removed * direction.dot(vector);
    matrix -= removed * coupling.transpose();
  }
}

PoseInformation intersect(const PoseInformation& first, const PoseInformation& second,
                          double second_weight) {
  return {(1 - second_weight) * first.matrix + second_weight * second.matrix,
          (1 - second_weight) * first.vector + second_weight * second.vector};
}

PoseMeasurement measure_from(const Vec6& offset, const PoseInformation& information) {
  constexpr double kNegligibleShare = 1e-9;
  const Spectrum<6> spectrum = spectrum_of<6>(information.matrix);
  Mat6 by_offset = Mat6::Identity();
  by_offset.topLeftCorner<3, 3>() = so3_left_jacobian(offset.head<3>());
  PoseMeasurement measurement;
  for (int i = 5; i >= 0; --i) {
    if (spectrum.values(i) > kNegligibleShare * (1 + spectrum.values(5))) {
      const double root = std::sqrt(spectrum.values(i));
      const Vec6 row = root * by_offset.transpose() * spectrum.vectors.col(i);
      measurement.jacobian.row(measurement.rank) = row;
      measurement.residual(measurement.rank) =
          spectrum.vectors.col(i).dot(information.vector) / root + row.dot(offset);
      ++measurement.rank;
    }
  }
  return measurement;
}

PoseSolution solve_pose(const Mat6& prior_covariance, const PoseMeasurement& measurement) {
  const Mat6 cross = prior_covariance * measurement.jacobian.transpose();
  const Vec6 weighted =
      solve_definite(measurement.jacobian * cross + Mat6::Identity(), measurement.residual);
  return {cross * weighted, weighted.dot(measurement.residual)};
}

}  // namespace keel
