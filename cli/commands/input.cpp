#include "commands/input.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "commands/settings.h"
#include "formats/input_error.h"
#include "formats/keel_log_writer.h"
#include "formats/open.h"

namespace keel::cli {
namespace {

// Reading stops once so many IMU stamps in a row lie so far past --to that no late scan is to come.
// One wild stamp must not end it.
constexpr int kReadingsPastWindow = 16;
constexpr double kWindowOverrun_s = 1.0;

/// Cannot overflow, whatever the stamps.
double seconds_after(std::int64_t origin_ns, std::int64_t time_ns) {
  return static_cast<double>(static_cast<long double>(time_ns) - origin_ns) / 1e9;
}

void require_sound_window(const InputOptions& options) {
  const double from_s = options.from_s.value_or(0.0);
  if (!std::isfinite(from_s) || from_s < 0.0) {
    throw InputError(fmt::format("--from {}: expected seconds, from 0 up", from_s));
  }
  if (options.to_s && !(*options.to_s > from_s)) {
    throw InputError(fmt::format("--to {}: expected seconds, above {}", *options.to_s, from_s));
  }
}

}  // namespace

void require_not_input(const InputOptions& options, const std::filesystem::path& output) {
  std::error_code absent;
  if (equivalent(options.path, output, absent) ||
      (options.rig && equivalent(*options.rig, output, absent))) {
    throw InputError(
        fmt::format("{}: the output would replace an input; change --out", output.string()));
  }
}

Input::Input(const InputOptions& options) : options_(options) {
  require_sound_window(options);
  const SensorSet use = options.use ? SensorSet::parse(*options.use) : SensorSet();
  if (is_keel_log(options.path)) {
    open_log(use);
  } else {
    source_ = open_source(options.path, {options.rig, use});
    config_ = source_->config();
    masks_ = source_->masks();
  }
  recorded_lidars_ = config_.lidar_count;
  recorded_cameras_ = config_.camera_count;
  recorded_wheels_ = config_.wheel_count;
  config_.lidar_count = use.lidar() ? recorded_lidars_ : 0U;
  config_.camera_count = std::min(recorded_cameras_, use.cameras());
  config_.wheel_count = use.wheel() ? recorded_wheels_ : 0U;
  if (config_.lidar_count < recorded_lidars_ || config_.camera_count < recorded_cameras_ ||
      config_.wheel_count < recorded_wheels_) {
    why_checkpoints_lapse_ = "--use leaves a sensor out";
  }
  for (const std::string& assignment : options.settings) {
    apply_setting(assignment, config_);
  }
  // A robot's own capacities are part of what is replayed.
  if (!log_ || !options.settings.empty()) {
    size_capacities(config_);
  }
  require_valid(config_, name());
}

void Input::open_log(const SensorSet& use) {
  if (options_.rig) {
    throw InputError(fmt::format(
        "{}: a .keel log holds its own rig; leave out --rig, and change settings with --set",
        name()));
  }
  log_.emplace(options_.path,
               options_.current_defaults ? KEEL_LOG_CURRENT_DEFAULTS : KEEL_LOG_RECORDED_DEFAULTS);
  config_ = log_->config();
  if (log_->header().map_checksum != 0U) {
    throw InputError(
        fmt::format("{}: was recorded in a saved map, which this version cannot load", name()));
  }
  use.require_present(config_.lidar_count > 0U, config_.camera_count > 0U, config_.wheel_count > 0U,
                      name(), "the log has none");
  if (std::string_view(log_->header().version) != keel_version()) {
    why_checkpoints_lapse_ = fmt::format("it is of version {}", log_->header().version);
  } else if (!options_.settings.empty() || options_.from_s || options_.to_s) {
    why_checkpoints_lapse_ = "--set, --from and --to change the result";
  }
}

std::optional<keel_record> Input::next() {
  while (readings_past_window_ < kReadingsPastWindow) {
    const std::optional<keel_record> record = read();
    if (!record || admit(*record)) {
      return record;
    }
  }
  return std::nullopt;
}

std::vector<std::string> Input::notes() const {
  std::vector<std::string> notes = log_ ? log_->notes() : source_->notes();
  if (checkpoint_dropped_) {
    notes.push_back(
        fmt::format("the digests recorded in {} are ignored: {}", name(), why_checkpoints_lapse_));
  }
  return notes;
}

std::optional<keel_record> Input::read() {
  if (log_) {
    return log_->next();
  }
  if (!masks_.empty()) {
    reading_ = std::move(masks_.back());
    masks_.pop_back();
    return keel_record{KEEL_RECORD_MASK, as_record(*reading_).as};
  }
  reading_ = source_->next();
  return reading_ ? std::optional(as_record(*reading_)) : std::nullopt;
}

bool Input::admit(const keel_record& record) {
  switch (record.kind) {
    case KEEL_RECORD_IMU:
      return admit_imu(record.as.imu.time_ns);
    case KEEL_RECORD_SCAN: {
      const keel_scan& scan = record.as.scan;
      if (scan.sensor >= config_.lidar_count) {
        // The scans of a LiDAR that was switched off go quietly. The library refuses the rest.
        return scan.sensor >= recorded_lidars_;
      }
      return in_window(scan.time_ns, config_.lidar[scan.sensor].time_offset_s);
    }
    case KEEL_RECORD_IMAGE:
    case KEEL_RECORD_MASK: {
      const keel_image& image = record.as.image;
      if (image.sensor >= config_.camera_count) {
        return image.sensor >= recorded_cameras_;
      }
      return record.kind == KEEL_RECORD_MASK ||
             in_window(image.time_ns, config_.camera[image.sensor].time_offset_s);
    }
    case KEEL_RECORD_WHEEL: {
      const keel_wheel& wheel = record.as.wheel;
      if (wheel.sensor >= config_.wheel_count) {
        return wheel.sensor >= recorded_wheels_;
      }
      return in_window(wheel.time_ns, config_.wheel.time_offset_s);
    }
    case KEEL_RECORD_CHECKPOINT:
      checkpoint_dropped_ = !why_checkpoints_lapse_.empty();
      return !checkpoint_dropped_;
    default:
      return true;
  }
}

bool Input::admit_imu(std::int64_t time_ns) {
  first_imu_ns_ = first_imu_ns_.value_or(time_ns);
  const double overrun_s = kWindowOverrun_s + config_.tuning.max_latency_s;
  const bool past =
      options_.to_s && seconds_after(*first_imu_ns_, time_ns) > *options_.to_s + overrun_s;
  readings_past_window_ = past ? readings_past_window_ + 1 : 0;
  return in_window(time_ns, 0.0);
}

bool Input::in_window(std::int64_t time_ns, double offset_s) const {
  const double from_s = options_.from_s.value_or(0.0);
  const double time_s = first_imu_ns_ ? seconds_after(*first_imu_ns_, time_ns) + offset_s : 0.0;
  return (from_s == 0.0 || time_s >= from_s) && (!options_.to_s || time_s <= *options_.to_s);
}

}  // namespace keel::cli
