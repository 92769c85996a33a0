// Where a KITTI drive's sensors are, from its date folder. Each function throws InputError.
#pragma once

#include <keel/keel.h>

#include <filesystem>

namespace keel::cli {

void calibrate_kitti_lidar(const std::filesystem::path& drive, keel_config& config);

/// Adds the next grey camera, as its rectified images show it.
void add_kitti_camera(const std::filesystem::path& drive, keel_config& config);

}  // namespace keel::cli
