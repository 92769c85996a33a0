#pragma once

#include <array>
#include <cstdint>

#include "math/types.h"

namespace keel {

enum class VoxelShape : std::uint8_t {
  kSparse,  ///< Too few points, or a line.
  kSolid,   ///< Spread every way.
  kRough,   ///< A plane, but thicker than the LiDAR's noise explains.
  kFlat,
};

/// The Gaussian of the points in one cube, and the plane cached from it. One cache line.
struct Voxel {
  /// Beyond this count old points fade, and a flat voxel stops changing.
  static constexpr std::uint16_t kMatureCount = 1000;

  /// Two lines of a sparse scan on different surfaces can be coplanar by chance. Such a plane moves
  /// with the robot, and does not survive being seen from this many places.
  static constexpr std::uint8_t kViewsToConfirm = 5;

  Vec3f mean_m = Vec3f::Zero();  ///< From the cube's centre, so floats serve anywhere on a map.
  Vec3f normal = Vec3f::Zero();  ///< Towards the side that the plane was first seen from.
  float variance_m2 = 0;         ///< Of a point's distance from the plane.
  float tilt_variance = 0;       ///< Of the normal's direction, in rad^2.
  std::array<float, 6> covariance_m2{};  ///< xx, xy, xz, yy, yz, zz
  std::uint16_t count = 0;

  std::uint16_t birth = 0;   ///< Smear::now() at the first point.
  std::uint8_t added = 0;    ///< Since the last fit.
  std::uint8_t views = 0;    ///< Different places that it was seen from, up to kViewsToConfirm.
  std::uint8_t strikes = 0;  ///< Recent points off a flat plane.
  VoxelShape shape = VoxelShape::kSparse;

  bool has_plane() const { return shape >= VoxelShape::kRough; }

  /// Takes a point, from the cube's centre, unless it is a stray off a flat plane. Returns whether
  /// the plane explains it, so that finer voxels need not.
  bool absorb(const Vec3f& point_m);

  bool needs_fit() const { return added > count / 8; }

  /// `viewpoint_m` is the LiDAR's position from the cube's centre.
  void fit(const Vec3f& viewpoint_m, float size_m, float range_sigma_m);

  Mat3 covariance() const;
};

static_assert(sizeof(Voxel) == 64);

}  // namespace keel
