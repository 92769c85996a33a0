// The cameras of a data set that keeps each image in a file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <vector>

#include "formats/source.h"
#include "formats/stream_rate.h"

namespace keel::cli {

/// One file for each stamp.
struct StampedFiles {
  std::vector<std::int64_t> stamps_ns;
  std::vector<std::filesystem::path> files;

  [[nodiscard]] StreamExtent extent() const {
    return files.empty() ? StreamExtent{}
                         : StreamExtent{files.size(), stamps_ns.front(), stamps_ns.back()};
  }
};

/// Zero without a camera.
double fastest_rate_hz(const std::vector<StampedFiles>& cameras);

/// Adds the images of `cameras`, which the source's configuration describes, each ahead of the
/// first IMU reading with a later stamp. Bad images are treated as FrameQueue does.
std::unique_ptr<Source> with_camera_files(std::unique_ptr<Source> source,
                                          std::vector<StampedFiles> cameras);

}  // namespace keel::cli
