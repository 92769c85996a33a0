#include "lidar/grid.h"

#include <algorithm>
#include <cmath>

namespace keel {

LocalGrid::LocalGrid(double finest_m, const Vec3& near_map_m)
    : finest_m_(static_cast<float>(finest_m)), halves_per_m_(static_cast<float>(2 / finest_m)) {
  const double coarsest_m = size_m(kMapLevels - 1);
  for (int axis = 0; axis < 3; ++axis) {
    const double cubes = std::floor(near_map_m[axis] / coarsest_m + 0.5);
    origin_m_[axis] = cubes * coarsest_m;
    origin_cubes_[axis] = static_cast<std::uint32_t>(static_cast<std::int64_t>(cubes));
  }
}

int LocalGrid::first_level(float range2_m2, float range_sigma_m) const {
  constexpr float kSizePerRange = 0.015F;
  constexpr float kSizePerSigma = 10;
  const float needed2_m2 =
      std::max(square(kSizePerRange) * range2_m2, square(kSizePerSigma * range_sigma_m));
  int level = 0;
  for (int finer = 0; finer < kMapLevels - 2; ++finer) {
    level += square(size_m(finer)) < needed2_m2 ? 1 : 0;
  }
  return level;
}

}  // namespace keel
