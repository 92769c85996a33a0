// Folders in the layout of the EuRoC MAV data set, which TUM-VI shares.
#pragma once

#include <filesystem>
#include <iosfwd>
#include <memory>

#include "formats/sensor_set.h"
#include "formats/source.h"

namespace keel::cli {

/// Whether `folder` is a mav0 folder or holds one.
bool is_euroc_folder(const std::filesystem::path& folder);

/// Throws InputError.
std::unique_ptr<Source> open_euroc(const std::filesystem::path& folder, const SensorSet& use);

/// Needs no calibration. Throws InputError.
void describe_euroc(const std::filesystem::path& folder, std::ostream& out);

}  // namespace keel::cli
