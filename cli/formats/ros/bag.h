// ROS 1 bags as containers.
#pragma once

#include <filesystem>
#include <memory>

#include "formats/ros/container.h"

namespace keel::cli {

/// `file` begins with kBagMagic. Only its index and the chunks that overlap in time are held in
/// memory. Throws InputError.
std::unique_ptr<Container> open_ros1_bag(const std::filesystem::path& file);

}  // namespace keel::cli
