#pragma once

#include "filter/imu_history.h"
#include "lidar/model.h"

namespace keel {

/// Moves each point to the IMU's frame at `state`, which is the middle of the sweep, along the
/// motion that the IMU measured. `points_imu_m` has room for them all.
void deskew(const Scan& scan, const Pose& T_imu_lidar, const ImuHistory& imu, const NavState& state,
            double gravity_m_s2, Span<Vec3f> points_imu_m);

}  // namespace keel
