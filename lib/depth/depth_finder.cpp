#include "depth/depth_finder.h"

#include <algorithm>
#include <cmath>

#include "depth/ray_cast.h"
#include "math/elementary.h"

namespace keel {
namespace {

/// A corner is often on an edge, and calibration turns and shifts the ray off its surface.
constexpr double kRayCalibrationSigma_rad = 0.002;
constexpr double kDepthFloor_m = 0.005;
constexpr double kFixedDepthSigma_m = 0.02;

/// Over longer, the motion since the scan is no longer known to millimetres.
constexpr std::int64_t kOldestScanNs = 250'000'000;

}  // namespace

bool DepthFinder::is_keyframe(const Pose& T_world_imu, std::int64_t time_ns,
                              Span<const Feature> features) const {
  constexpr double kKeyframeTurn_rad = 10 * kRadiansPerDegree;
  constexpr double kKeyframeTravel_m = 1;
  // Unlike the paper's matches, tracks begin between keyframes, and must not leave the window
  // first.
  constexpr double kLongestKeyframeGap_s = 0.25;
  const Vec6 moved = T_world_imu.minus(T_world_keyframe_);
  return std::any_of(features.begin(), features.end(),
                     [](const Feature& f) { return f.cameras == 1; }) &&
         (to_seconds(time_ns - keyframe_ns_) > kLongestKeyframeGap_s ||
          moved.head<3>().norm() > kKeyframeTurn_rad || moved.tail<3>().norm() > kKeyframeTravel_m);
}

void DepthFinder::assign(const LidarAid& lidar, const Pose& T_world_imu, const Filter& filter,
                         Span<Feature> features) {
  const std::int64_t now_ns = filter.state().time_ns;
  const LidarAid::LastScan& scan = lidar.last_scan();
  if (scan.time_ns == kNeverNs || !is_keyframe(T_world_imu, now_ns, features)) {
    return;
  }
  keyframe_ns_ = now_ns;
  T_world_keyframe_ = T_world_imu;
  const PosePrior T_map_camera{
      lidar.frame().T_world_frame(filter).inverse() * T_world_imu * camera_.T_imu_camera,
      lidar.frame().prior(filter).covariance};
  const bool fresh = now_ns - scan.time_ns <= kOldestScanNs;
  scan_.project(fresh ? lidar.points_imu_m() : Span<const Vec3f>(),
                T_map_camera.pose.inverse() * scan.T_map_imu, camera_);

  for (Feature& feature : features) {
    if (feature.cameras != 1) {
      continue;
    }
    const Sighting& left = feature.sightings[0];
    const double length = to_ray(left.plane).norm();
    const Vec3 ray = to_ray(left.plane) / length;
    const double ray_variance = 2 / left.whitening.squaredNorm() + square(kRayCalibrationSigma_rad);
    DepthKind kind = DepthKind::kLocalPlane;
    std::optional<SurfaceHit> hit =
        scan_.hit(camera_.project(left.plane).pixel, ray, ray_variance, scan.range_sigma_m);
    if (!hit) {
      kind = DepthKind::kVoxelPlane;
      hit = cast_ray(lidar.map(), T_map_camera, ray, ray_variance, scan.range_sigma_m);
    }
    if (hit) {
      const double sigma_m = options_.propagate_covariance
                                 ? std::sqrt(hit->variance_m2 + square(kDepthFloor_m))
                                 : kFixedDepthSigma_m;
      const double inverse_depth = length / hit->distance_m;
      feature.depth = {kind, static_cast<float>(inverse_depth),
                       static_cast<float>(inverse_depth * sigma_m / hit->distance_m)};
    }
  }
}

}  // namespace keel
