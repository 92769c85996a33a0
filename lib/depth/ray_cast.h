#pragma once

#include "depth/surface_hit.h"
#include "filter/pose_measurement.h"
#include "lidar/voxel_map.h"

namespace keel {

/// Type 2 depth: walks a camera's unit ray through the map by 3-D DDA, to the first plane that it
/// meets. The variance has the plane's place and tilt, and the camera's position and attitude
/// relative to the map. Nothing if clutter or the map's edge comes first.
std::optional<SurfaceHit> cast_ray(const VoxelMap& map, const PosePrior& T_map_camera,
                                   const Vec3& ray, double ray_variance, float range_sigma_m);

}  // namespace keel
