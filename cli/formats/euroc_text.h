// The tables and calibration files of a mav0 folder. Each function throws InputError.
#pragma once

#include <keel/keel.h>

#include <cstdint>
#include <filesystem>
#include <optional>

#include "formats/images/camera_files.h"
#include "formats/text_rows.h"

namespace keel::cli {

/// Streams imu0/data.csv.
class EurocImuRows {
 public:
  explicit EurocImuRows(const std::filesystem::path& mav0) : rows_(mav0 / "imu0" / "data.csv") {}

  std::optional<keel_imu> next();

 private:
  TextRows rows_;
  bool started_ = false;
};

/// The images that data.csv lists in a camera's folder. There is at least one.
StampedFiles list_euroc_images(const std::filesystem::path& camera);

/// The IMU and the first `cameras` cameras, from each one's sensor.yaml or, without
/// imu0/sensor.yaml, from TUM-VI's dso folder beside `mav0`.
keel_config read_euroc_calibration(const std::filesystem::path& mav0, std::uint32_t cameras);

}  // namespace keel::cli
