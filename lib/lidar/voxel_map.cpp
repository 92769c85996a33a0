#include "lidar/voxel_map.h"

namespace keel {

void VoxelMap::clear() {
  table_.clear();
  insertions_ = 0;
  empty_ = true;
}

double VoxelMap::insert(const Cloud& cloud, const Pose& T_map_imu) {
  const LocalGrid grid = grid_near(T_map_imu.p);
  const Placement T_local_imu(grid.to_local(T_map_imu));
  const std::uint32_t now = ++insertions_;
  touched_.clear();
  for (const Vec3f& point_imu_m : cloud.points_m) {
    const Vec3f point_m = T_local_imu * point_imu_m;
    const LocalGrid::Index index = grid.index_of(point_m);
    const int first_level = grid.first_level(point_imu_m.squaredNorm(), cloud.range_sigma_m);
    for (int level = top_level(first_level); level >= first_level; --level) {
      const Cell cell = grid.cell(index, level);
      const std::uint32_t i = table_.claim(cell.key, now);
      if (i == VoxelTable::kAbsent) {
        continue;
      }
      VoxelTable::Slot& slot = table_.slot(i);
      if (slot.seen != now) {
        slot.seen = now;
        slot.count_before = table_.voxel(i).count;
        touched_.push_back({i, cell.centre_m, grid.size_m(level)});
      }
      if (table_.voxel(i).absorb(point_m - cell.centre_m)) {
        break;
      }
    }
  }

  // Planes are refitted after the whole cloud, so that no point is judged by half of its own ring.
  const Vec3f viewpoint_m = T_local_imu * cloud.viewpoint_m;
  double renewed = 0;
  int planes = 0;
  for (const Touched& touched : touched_) {
    Voxel& voxel = table_.voxel(touched.index);
    if (voxel.needs_fit()) {
      voxel.fit(viewpoint_m - touched.centre_m, touched.size_m, cloud.range_sigma_m);
    }
    if (voxel.shape != VoxelShape::kNone) {
      renewed += 1 - static_cast<double>(table_.slot(touched.index).count_before) / voxel.count;
      ++planes;
    }
  }
  empty_ = empty_ && planes == 0;
  return planes > 0 ? renewed / planes : 0;
}

}  // namespace keel
