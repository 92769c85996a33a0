// Any recording, cut and configured by the options that run, import and check share.
#pragma once

#include <keel/log.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/keel_log_reader.h"
#include "formats/sensor_set.h"
#include "formats/source.h"

namespace keel::cli {

struct InputOptions {
  std::filesystem::path path;
  std::optional<std::filesystem::path> rig;
  std::optional<std::string> use;
  std::optional<double> from_s;  ///< From the IMU's first stamp.
  std::optional<double> to_s;
  std::vector<std::string> settings;  ///< Each is name=value.
  bool current_defaults = false;      ///< Whether to ignore the defaults that a log recorded.
};

/// Throws InputError if writing `output` would replace the input or its rig file.
void require_not_input(const InputOptions& options, const std::filesystem::path& output);

/// Running and importing both read through this, so they see the same calls. Throws InputError.
class Input {
 public:
  explicit Input(const InputOptions& options);

  [[nodiscard]] std::string name() const { return options_.path.string(); }
  [[nodiscard]] const keel_config& config() const { return config_; }

  /// The next record, valid until the next call. Checkpoints come only if they can still hold.
  std::optional<keel_record> next();

  /// Complete after the last record.
  [[nodiscard]] std::vector<std::string> notes() const;

 private:
  void open_log(const SensorSet& use);
  std::optional<keel_record> read();
  bool admit(const keel_record& record);
  bool admit_imu(std::int64_t time_ns);
  [[nodiscard]] bool in_window(std::int64_t time_ns, double offset_s) const;

  InputOptions options_;
  std::optional<KeelLogReader> log_;
  std::unique_ptr<Source> source_;
  std::vector<Image> masks_;  ///< Still to be given.
  std::optional<Reading> reading_;
  keel_config config_{};
  std::uint32_t recorded_lidars_ = 0;
  std::uint32_t recorded_cameras_ = 0;
  std::uint32_t recorded_wheels_ = 0;
  std::string why_checkpoints_lapse_;  ///< Empty while they hold.
  bool checkpoint_dropped_ = false;
  std::optional<std::int64_t> first_imu_ns_;
  int readings_past_window_ = 0;
};

}  // namespace keel::cli
