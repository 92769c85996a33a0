#include "estimator/inbox.h"

#include <algorithm>

#include "estimator/convert.h"

namespace keel {
namespace {

Timeline make_timeline(const keel_config& config) {
  // Enough for the slowest sensor's period, when it is the only one left.
  constexpr std::int64_t kLeastMaxStepNs = 300'000'000;
  const std::int64_t latency_ns = to_nanoseconds(config.tuning.max_latency_s);
  return {static_cast<int>(config.lidar_count), latency_ns,
          std::max({latency_ns, kLeastMaxStepNs, to_imu_model(config.imu).max_interval_ns})};
}

}  // namespace

keel_status Tally::count(keel_status status) {
  if (status == KEEL_OK) {
    ++accepted;
  } else if (status == KEEL_BUSY) {
    ++busy;
  } else {
    ++rejected;
    last_rejection = status;
  }
  return status;
}

Inbox::Inbox(Arena& arena, const keel_config& config)
    : imu_config_(config.imu),
      lidar_count_(static_cast<int>(config.lidar_count)),
      timeline_(make_timeline(config)),
      imu_(arena, config.capacity.imu_readings, to_imu_model(config.imu)),
      lidars_{LidarInput(arena, config, 0), LidarInput(arena, config, 1)} {}

void Inbox::clear() {
  timeline_.restart();
  imu_.clear();
  for (LidarInput& lidar : lidars_) {
    lidar.clear();
  }
}

keel_status Inbox::push(const keel_imu& reading) { return imu_tally_.count(take(reading)); }

keel_status Inbox::take(const keel_imu& reading) {
  if (imu_.full()) {
    return KEEL_BUSY;
  }
  keel_status status = check_values(reading, imu_config_);
  if (status != KEEL_OK) {
    return status;
  }
  status = timeline_.check_imu(reading.time_ns);
  // With one stamp against a lasting run of others, it was the first that was wild.
  if (status == KEEL_REJECTED_CLOCK_JUMP && timeline_.newest_ns() == imu_.oldest_ns()) {
    clear();
    status = KEEL_OK;
  }
  if (status == KEEL_OK) {
    imu_.push(to_sample(reading),
              !imu_.empty() && timeline_.motion_horizon_ns() > imu_.newest_ns());
    timeline_.admit_imu(reading.time_ns);
  }
  return status;
}

keel_status Inbox::push(const keel_scan& slice) {
  if (slice.sensor >= static_cast<std::uint32_t>(lidar_count_)) {
    return KEEL_ERROR_SENSOR;
  }
  const int aid = static_cast<int>(slice.sensor);
  LidarInput& lidar = lidars_[aid];
  Scan scan{};
  keel_status status = lidar.queue().full() ? KEEL_BUSY : lidar.add(slice, scan);
  if (status == KEEL_OK && slice.more_slices != 0) {
    return KEEL_OK;
  }
  if (status == KEEL_OK) {
    status = timeline_.check_aid(aid, scan.sweep.middle_ns(), scan.sweep.end_ns);
  }
  if (status == KEEL_OK) {
    timeline_.admit_aid(aid, scan.sweep.middle_ns(), scan.sweep.end_ns);
    lidar.queue().push_back(scan);
    points_thinned_ += lidar.points_thinned(scan);
  }
  return tallies_[aid].count(status);
}

std::optional<Pending> Inbox::next() const {
  std::optional<Pending> oldest;
  for (int aid = 0; aid < lidar_count_; ++aid) {
    if (!lidars_[aid].queue().empty()) {
      const Sweep& sweep = lidars_[aid].queue().front().sweep;
      if (sweep.middle_ns() <= (oldest ? oldest->time_ns - 1 : timeline_.horizon_ns())) {
        oldest = Pending{aid, sweep.middle_ns(), sweep.end_ns};
      }
    }
  }
  return oldest;
}

}  // namespace keel
