// The text files of a KITTI raw drive. Each function throws InputError.
#pragma once

#include <keel/keel.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "rig/calibration.h"

namespace keel::cli {

/// timestamps.txt, taken as UTC, in nanoseconds. Blank lines are skipped.
std::vector<std::int64_t> read_kitti_stamps(const std::filesystem::path& file);

/// One OXTS packet: its rates and forces along the unit's own x, y and z.
keel_imu read_kitti_oxts(const std::filesystem::path& file, std::int64_t time_ns);

/// The line of a calibration file that begins with `label` and a colon.
std::vector<double> read_kitti_numbers(const std::filesystem::path& file, const std::string& label,
                                       std::size_t count);

/// The R and T lines of a calibration file.
TransformRows read_kitti_transform(const std::filesystem::path& file);

}  // namespace keel::cli
