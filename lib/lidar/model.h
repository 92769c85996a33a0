// A LiDAR and its scans, as the rest of the folder sees them.
#pragma once

#include <cstdint>

#include "base/span.h"
#include "math/so3.h"

namespace keel {

struct LidarModel {
  Pose T_imu_lidar;
  float min_range_m = 0;
  float max_range_m = 0;
  float range_sigma_m = 0;
  Vec3f body_min_m = Vec3f::Zero();
  Vec3f body_max_m = Vec3f::Zero();
};

/// In the LiDAR's frame at its own time, which counts from the scan's stamp.
struct TimedPoint {
  float x_m, y_m, z_m, time_s;
};

/// When a scan was taken, in the IMU's clock.
struct Sweep {
  std::int64_t stamp_ns;
  std::int64_t begin_ns;
  std::int64_t end_ns;

  /// A scan is fused here, where an error in velocity or rate bends it least.
  std::int64_t middle_ns() const { return begin_ns + (end_ns - begin_ns) / 2; }
};

/// The longest sweep, and so twice the IMU history needed behind the filter.
constexpr std::int64_t kMaxSweepNs = 500'000'000;

struct Scan {
  Sweep sweep;
  Span<const TimedPoint> points;
};

}  // namespace keel
