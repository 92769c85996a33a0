#include "estimator/lidar_input.h"

#include "estimator/convert.h"

namespace keel {

static_assert(sizeof(keel_point) == sizeof(TimedPoint));

LidarInput::LidarInput(Arena& arena, const keel_config& config, std::uint32_t sensor)
    : model_(to_lidar_model(config.lidar[sensor])),
      time_offset_ns_(to_nanoseconds(config.lidar[sensor].time_offset_s)),
      thinner_(arena, sensor < config.lidar_count ? config.capacity.scan_points : 0),
      queue_(arena, sensor < config.lidar_count ? config.capacity.scans : 0,
             config.capacity.scan_points) {}

void LidarInput::clear() {
  queue_.clear();
  open_stamp_ns_ = kNeverNs;
}

keel_status LidarInput::add(const keel_scan& slice, Scan& scan) {
  const std::int64_t stamp_ns = shifted_stamp_ns(slice.time_ns, time_offset_ns_);
  const bool continues = slice.time_ns == open_stamp_ns_;
  if (stamp_ns == kNeverNs ||
      slice.point_count > KEEL_MAX_SCAN_POINTS - (continues ? thinner_.offered() : 0)) {
    return KEEL_REJECTED_OUT_OF_RANGE;
  }
  if (!continues) {
    thinner_.clear();
  }
  thinner_.add(slice.points, slice.point_count, model_);
  open_stamp_ns_ = slice.more_slices != 0 ? slice.time_ns : kNeverNs;
  if (slice.more_slices != 0) {
    return KEEL_OK;
  }

  scan = {{stamp_ns, stamp_ns + to_nanoseconds(thinner_.begin_s()),
           stamp_ns + to_nanoseconds(thinner_.end_s())},
          thinner_.finish()};
  if (thinner_.bad_time() || scan.sweep.end_ns - scan.sweep.begin_ns > kMaxSweepNs) {
    return KEEL_REJECTED_OUT_OF_RANGE;
  }
  return scan.points.empty() ? KEEL_REJECTED_EMPTY : KEEL_OK;
}

}  // namespace keel
