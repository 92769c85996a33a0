#pragma once

#include <cstdint>

#include "base/time.h"
#include "filter/anchored_frame.h"
#include "filter/imu_history.h"
#include "filter/sensor.h"
#include "lidar/geometric_score.h"
#include "lidar/model.h"
#include "lidar/registration.h"

namespace keel {

struct LidarOptions {
  std::uint32_t scan_points;
  std::uint32_t voxels;
  double voxel_m;
  int max_iterations;
  bool attenuate;
  bool ndt;
  int anchor_slot;
  bool guard_map = true;
};

/// Registers scans to the live map, fuses the result, and extends the map. All LiDARs share one.
class LidarAid {
 public:
  LidarAid(Arena& arena, const LidarOptions& options);

  /// Forgets the map. Follows Filter::start().
  void start(Filter& filter);

  /// The filter must stand at the middle of the sweep.
  SensorRecord fuse(const Scan& scan, const LidarModel& model, const ImuHistory& imu,
                    const SensorPolicy& policy, Filter& filter);

  /// The last scan, in the IMU's frame at its middle.
  Span<const Vec3f> points_imu_m() const { return points_imu_m_.first(point_count_); }

  struct LastScan {
    std::int64_t time_ns = kNeverNs;
    Pose T_map_imu;
    float range_sigma_m = 0;
  };

  /// Where points_imu_m() were taken. It has no time if they did not fit the map.
  const LastScan& last_scan() const { return last_scan_; }
  const VoxelMap& map() const { return map_; }
  const AnchoredFrame& frame() const { return frame_; }
  std::uint64_t evictions() const { return map_.evictions(); }
  std::uint64_t ndt_scans() const { return ndt_scans_; }

 private:
  Cloud deskewed(const Scan& scan, const LidarModel& model, const ImuHistory& imu,
                 const Filter& filter);
  Registration locate(const Cloud& cloud, const PosePrior& prior, const SensorPolicy& policy);
  SensorRecord update(const Cloud& cloud, const Registration& match, const PosePrior& prior,
                      Filter& filter);
  void follow_noise(const Registration& match, const LidarModel& model);
  void begin_map(Cloud cloud, Filter& filter);
  void extend_map(const Cloud& cloud, const Registration& match, Filter& filter);

  LidarOptions options_;
  Span<Vec3f> points_imu_m_;
  std::size_t point_count_ = 0;
  VoxelMap map_;
  Registrar registrar_;
  AnchoredFrame frame_;
  GeometricScore score_;
  LastScan last_scan_;
  Pose T_map_novel_;        ///< The last pose that showed the map something new.
  double noise_ratio_ = 1;  ///< Of the range noise that the residuals show to the stated one.
  std::uint64_t last_fingerprint_ = 0;
  int scans_from_here_ = 0;
  int failures_in_a_row_ = 0;
  std::uint64_t ndt_scans_ = 0;
};

}  // namespace keel
