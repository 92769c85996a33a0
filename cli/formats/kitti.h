// KITTI raw drives: the OXTS as the IMU, and the Velodyne.
#pragma once

#include <filesystem>
#include <iosfwd>
#include <memory>

#include "formats/sensor_set.h"
#include "formats/source.h"

namespace keel::cli {

/// `folder` is a drive, or a date folder that holds one drive. Throws InputError.
std::unique_ptr<Source> open_kitti(const std::filesystem::path& folder, const SensorSet& use);

void describe_kitti(const std::filesystem::path& folder, std::ostream& out);

}  // namespace keel::cli
