#include "lidar/association.h"

#include <algorithm>

#include "math/symmetric.h"

namespace keel {

int match_planes(const Cloud& cloud, const Hypothesis& at, Matches& matches) {
  const Placement T_local_imu(at.T_local_imu);
  const Vec3f viewpoint_m = T_local_imu * cloud.viewpoint_m;
  int mapped = 0;
  matches.clear();
  for (const Vec3f& point_imu_m : cloud.points_m) {
    const Vec3f point_m = T_local_imu * point_imu_m;
    const Vec3f view_m = viewpoint_m - point_m;
    const float range2_m2 = point_imu_m.squaredNorm();
    const float slack_m2 = slack_variance_m2(at.weighting, range2_m2);
    const Voxel* best = nullptr;
    float best_residual_m = 0;
    bool has_plane = false;
    at.map.visit(
        at.grid, cloud, point_imu_m, point_m,
        [&](const Voxel& voxel, const Vec3f& from_mean_m, int /*level*/) {
          // The far face of a thin plate is another surface.
          if (!voxel.has_plane() || voxel.normal.dot(view_m) <= 0 ||
              at.map.smear().spoils_plane(voxel, cloud.range_sigma_m)) {
            return false;
          }
          has_plane = true;
          const float residual_m = voxel.normal.dot(from_mean_m);
          if (square(residual_m) > square(kMatchGateSigmas + 1) * (voxel.variance_m2 + slack_m2)) {
            return false;
          }
          if (best == nullptr || voxel.variance_m2 < best->variance_m2) {
            best = &voxel;
            best_residual_m = residual_m;
          }
          return voxel.shape == VoxelShape::kFlat;
        });
    mapped += has_plane ? 1 : 0;
    if (best != nullptr) {
      matches.add({point_imu_m, best->normal, best->normal.dot(point_m) - best_residual_m,
                   best->variance_m2, best->tilt_variance, best->views == Voxel::kViewsToConfirm});
    }
  }
  return mapped;
}

void match_gaussians(const Cloud& cloud, const Hypothesis& at, Matches& matches) {
  constexpr int kMinGaussianPoints = 12;
  constexpr double kThinShare = 0.12;  // Points that fill a cube spread 0.29 of its size.
  const Placement T_local_imu(at.T_local_imu);
  const std::size_t step = cloud.points_m.size() / kNdtPoints + 1;
  matches.clear();
  for (std::size_t i = 0; i < cloud.points_m.size(); i += step) {
    const Vec3f& point_imu_m = cloud.points_m[i];
    const Vec3f point_m = T_local_imu * point_imu_m;
    at.map.visit(at.grid, cloud, point_imu_m, point_m,
                 [&](const Voxel& voxel, const Vec3f& from_mean_m, int level) {
                   if (voxel.count < kMinGaussianPoints ||
                       at.map.smear().moved_since_birth(voxel, cloud.range_sigma_m)) {
                     return true;
                   }
                   const Spectrum<3> axes = spectrum_of<3>(voxel.covariance());
                   const double thin_m2 = square(kThinShare * at.grid.size_m(level));
                   // A narrow plane is usually one ring of the LiDAR, which moves with the robot.
                   const int thin_axes = voxel.has_plane() ? 1 : 2;
                   for (int axis = 0; axis < thin_axes && axes.values(axis) < thin_m2; ++axis) {
                     const Vec3f normal = axes.vectors.col(axis).cast<float>();
                     const double variance_m2 = axes.values(axis) + square(cloud.range_sigma_m) +
                                                (thin_axes - 1) * thin_m2;
                     matches.add({point_imu_m, normal, normal.dot(point_m - from_mean_m),
                                  static_cast<float>(variance_m2), 0, true});
                   }
                   return axes.values(0) < thin_m2;
                 });
  }
}

}  // namespace keel
