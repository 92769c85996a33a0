// A measurement of one pose, reduced to at most six rows, and the iterated update on it.
#pragma once

#include "math/so3.h"

namespace keel {

/// Errors are (attitude, position) in the parent frame's axes, as in Pose::plus().
struct PosePrior {
  Pose pose;
  Mat6 covariance;
};

/// The normal equations `matrix * error = vector` of residuals, about the pose where they were
/// taken.
struct PoseInformation {
  Mat6 matrix = Mat6::Zero();
  Vec6 vector = Vec6::Zero();

  /// Keeps only the share `kept` of what is known along `direction`, as if noise were added there.
  /// Unlike scaling the Jacobian, this leaves the measurement unbiased.
  void attenuate(const Vec6& direction, double kept);
};

/// Covariance intersection of two correlated measurements taken about the same pose. It works on
/// information, because a corridor's has no inverse.
PoseInformation intersect(const PoseInformation& first, const PoseInformation& second,
                          double second_weight);

/// Whitened rows on the error of a prior. Rows beyond the rank are zero.
struct PoseMeasurement {
  Mat6 jacobian = Mat6::Zero();
  Vec6 residual = Vec6::Zero();
  int rank = 0;
};

/// Restates information taken at `prior.plus(offset)` as rows on the prior's error. The offset and
/// its Jacobian are what keep every iteration anchored to the same prior.
PoseMeasurement measure_from(const Vec6& offset, const PoseInformation& information);

struct PoseSolution {
  Vec6 offset;  ///< The most likely error of the prior.
  double nis;   ///< Chi-square with the measurement's rank.
};

/// One step of the iterated update. Needs no inverse of the prior.
PoseSolution solve_pose(const Mat6& prior_covariance, const PoseMeasurement& measurement);

}  // namespace keel
