#pragma once

#include "base/span.h"
#include "math/so3.h"

namespace keel {

/// A deskewed scan in the IMU's frame, with what matching needs to know of its LiDAR.
struct Cloud {
  Span<const Vec3f> points_m;
  Vec3f viewpoint_m;
  float range_sigma_m;
  float reach_m;  ///< The points' RMS distance: what turns an angle into a typical displacement.

  /// A point lives in this many of the map's levels, from the finest that its range can fill. A
  /// single sparse scan needs more, to fill any voxel at all.
  int levels = 4;
};

/// A pose in floats, for the loops over points.
struct Placement {
  explicit Placement(const Pose& pose) : R(pose.R().cast<float>()), p(pose.p.cast<float>()) {}
  Vec3f operator*(const Vec3f& point_m) const { return R * point_m + p; }

  Mat3f R;
  Vec3f p;
};

}  // namespace keel
