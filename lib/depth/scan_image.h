#pragma once

#include <cstdint>

#include "base/bounded_vector.h"
#include "depth/surface_hit.h"
#include "lidar/cloud.h"
#include "vision/camera.h"

namespace keel {

/// The last scan as a camera sees it, in buckets of pixels. Gives type 1 depths: from a plane
/// through the points around a feature.
class ScanImage {
 public:
  ScanImage(Arena& arena, std::size_t max_points);

  void project(Span<const Vec3f> points_m, const Pose& T_camera_points, const Camera& camera);

  /// Nothing unless all 3 x 3 buckets around `pixel` have points, and those lie on one plane.
  std::optional<SurfaceHit> hit(const Vec2& pixel, const Vec3& ray, double ray_variance,
                                double range_sigma_m) const;

 private:
  static constexpr int kMaxSide = 64;  ///< Buckets along each side of the image.
  static constexpr std::int32_t kEnd = -1;

  struct Seen {
    Vec3f point_m;
    Eigen::Vector2f pixel;
    std::int32_t next;  ///< In its bucket.
  };

  /// Calls `visit(point)` over the 3 x 3 buckets. False if one is empty or off the image.
  template <typename Visit>
  bool around(const Vec2& pixel, Visit&& visit) const;

  BoundedVector<Seen> seen_;
  Span<std::int32_t> first_;
  double bucket_px_ = 1;
};

}  // namespace keel
