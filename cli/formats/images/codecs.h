// PNG and JPEG, as 8-bit grey.
#pragma once

#include <keel/keel.h>

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

namespace keel::cli {

using Pixels = std::vector<std::uint8_t>;

/// Throws Malformed unless this is the camera's size. Every decoder asks before it takes memory.
void require_camera_size(std::uint32_t width, std::uint32_t height,
                         const keel_camera_config& camera);

/// Tells PNG from JPEG by content. Throws Malformed.
Pixels decode_picture(std::string_view bytes, const keel_camera_config& camera);

/// Throws an InputError that names the file.
Pixels read_picture(const std::filesystem::path& file, const keel_camera_config& camera);

}  // namespace keel::cli
