#pragma once

#include "lidar/voxel_map.h"

namespace keel {

/// The level shift of `T_map_imu`, within `radius_m`, that puts most of the cloud's upright
/// surfaces on the map's. For a start at an unknown speed, where one scan can lie metres from the
/// last. Answers zero unless a shift is clearly better than none. The map's z must be near up.
Vec3 search_level_shift(const Cloud& cloud, const VoxelMap& map, const Pose& T_map_imu,
                        double radius_m);

}  // namespace keel
