#pragma once

#include "base/span.h"
#include "math/types.h"

namespace keel {

/// One feature in two frames, as unit rays in the later frame's axes.
struct RayPair {
  Vec3 before;
  Vec3 after;
};

/// With the rotation known from the gyroscope, two features fix the direction of travel. Tries
/// `expected_travel` and a fixed sequence of pairs, and writes each feature's angle from its
/// epipolar plane under the direction that fits best.
void epipolar_consensus(Span<const RayPair> pairs, const Vec3& expected_travel, double inlier_rad,
                        Span<double> errors_rad);

}  // namespace keel
