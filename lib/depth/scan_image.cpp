#include "depth/scan_image.h"

#include <algorithm>
#include <cmath>

#include "math/symmetric.h"

namespace keel {

ScanImage::ScanImage(Arena& arena, std::size_t max_points)
    : seen_(arena, max_points),
      first_(arena.take<std::int32_t>(std::size_t{kMaxSide} * kMaxSide)) {}

void ScanImage::project(Span<const Vec3f> points_m, const Pose& T_camera_points,
                        const Camera& camera) {
  const Placement T(T_camera_points);
  const Vec2 size_px(camera.width, camera.height);
  Vec2 low_px = size_px;
  Vec2 high_px = Vec2::Zero();
  seen_.clear();
  for (const Vec3f& point_m : points_m) {
    const Vec3f in_camera_m = T * point_m;
    if (const std::optional<Vec2> plane = to_plane(in_camera_m.cast<double>())) {
      const Projection at = camera.project(*plane);
      // Far outside the view a lens model folds points back in, mirrored.
      if (at.pixel.minCoeff() >= 0 && (size_px - at.pixel).minCoeff() > 1 &&
          at.by_plane.determinant() > 0 && at.by_plane.trace() > 0) {
        seen_.push_back({in_camera_m, at.pixel.cast<float>(), kEnd});
        low_px = low_px.cwiseMin(at.pixel);
        high_px = high_px.cwiseMax(at.pixel);
      }
    }
  }

  // The paper's 8 pixels suit a dense LiDAR. A sparse one needs buckets that it can fill.
  constexpr double kLeastBucket_px = 8;
  constexpr double kPointsPerBucket = 4;
  const double area_px2 = (high_px - low_px).cwiseMax(0).prod();
  bucket_px_ =
      std::max({kLeastBucket_px, size_px.maxCoeff() / kMaxSide,
                std::sqrt(kPointsPerBucket * area_px2 / static_cast<double>(seen_.size() + 1))});
  first_.fill(kEnd);
  for (std::size_t i = 0; i < seen_.size(); ++i) {
    std::int32_t& first = first_[static_cast<int>(seen_[i].pixel.y() / bucket_px_) * kMaxSide +
                                 static_cast<int>(seen_[i].pixel.x() / bucket_px_)];
    seen_[i].next = first;
    first = static_cast<std::int32_t>(i);
  }
}

template <typename Visit>
bool ScanImage::around(const Vec2& pixel, Visit&& visit) const {
  const Vec2 bucket = pixel / bucket_px_;
  if (!(bucket.minCoeff() >= 1 && bucket.maxCoeff() < kMaxSide - 1)) {
    return false;
  }
  for (int k = 0; k < 9; ++k) {
    std::int32_t i = first_[(static_cast<int>(bucket.y()) + k / 3 - 1) * kMaxSide +
                            static_cast<int>(bucket.x()) + k % 3 - 1];
    if (i == kEnd) {
      return false;
    }
    for (; i != kEnd; i = seen_[i].next) {
      visit(Vec3(seen_[i].point_m.cast<double>()));
    }
  }
  return true;
}

std::optional<SurfaceHit> ScanImage::hit(const Vec2& pixel, const Vec3& ray, double ray_variance,
                                         double range_sigma_m) const {
  constexpr double kPlaneTolerance_m = 0.05;
  Vec3 sum_m = Vec3::Zero();
  Mat3 sum_m2 = Mat3::Zero();
  double count = 0;
  if (!around(pixel, [&](const Vec3& point_m) {
        sum_m += point_m;
        sum_m2 += point_m * point_m.transpose();
        ++count;
      })) {
    return std::nullopt;
  }
  const Vec3 centre_m = sum_m / count;
  const ThinAxis thin = thin_axis_of(sum_m2 / count - centre_m * centre_m.transpose());
  double farthest_m = 0;
  around(pixel, [&](const Vec3& point_m) {
    farthest_m = std::max(farthest_m, std::fabs(thin.axis.dot(point_m - centre_m)));
  });
  if (farthest_m > kPlaneTolerance_m || !(thin.middle > square(2) * thin.least)) {
    return std::nullopt;
  }
  // The hit is a combination of the points whose weights sum to one. The least-norm weights give
  // this variance, taking the plane's narrower side for both.
  const double point_variance_m2 =
      std::max(square(range_sigma_m * thin.axis.dot(ray)), thin.least * count / (count - 3));
  return hit_plane(
      ray, ray_variance,
      {centre_m, thin.axis, point_variance_m2 / count, point_variance_m2 / count / thin.middle});
}

}  // namespace keel
