// Finds each point's residuals in the map.
#pragma once

#include "lidar/matches.h"
#include "lidar/voxel_map.h"

namespace keel {

/// Where a cloud is thought to be.
struct Hypothesis {
  const VoxelMap& map;
  const LocalGrid& grid;
  Pose T_local_imu;
  Weighting weighting;
};

/// Point-to-plane: at most one match a point. Returns how many points fell where the map has a
/// plane, whether or not they lie on it.
int match_planes(const Cloud& cloud, const Hypothesis& at, Matches& matches);

/// The most points that NDT looks at, and so a third of its matches.
constexpr std::size_t kNdtPoints = 460;

/// Point-to-Gaussian (NDT): a match for each axis of the voxel that is clearly thinner than the
/// cube. The others only say where the cube's faces cut the surface.
void match_gaussians(const Cloud& cloud, const Hypothesis& at, Matches& matches);

}  // namespace keel
