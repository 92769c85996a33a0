#include "formats/open.h"

#include <fmt/format.h>

#include <fstream>
#include <ostream>

#include "formats/euroc.h"
#include "formats/input_error.h"
#include "formats/kitti.h"
#include "formats/reorder.h"
#include "formats/ros/bag.h"
#include "formats/ros/bag_file.h"
#include "formats/ros/ros_source.h"
#include "formats/ros/topics.h"
#include "formats/text.h"
#include "rig/rig.h"

namespace keel::cli {
namespace {

std::unique_ptr<Container> open_container(const std::filesystem::path& file) {
  if (size_of_file(file) == 0) {
    throw InputError(file.string() + ": the file is empty");
  }
  std::ifstream stream(file, std::ios::binary);
  if (!stream) {
    throw InputError(file.string() + ": cannot be read");
  }
  std::string start(kBagMagic.size(), '\0');
  stream.read(start.data(), static_cast<std::streamsize>(start.size()));
  if (start == kBagMagic) {
    return open_ros1_bag(file);
  }
  constexpr std::pair<const char*, const char*> kUnreadFormats[] = {
      {"#ROSBAG V1", "a ROS bag older than format 2.0"},
      {"\x89MCAP", "an MCAP file"},
      {"SQLite format", "a ROS 2 SQLite bag"}};
  for (const auto& [magic, format] : kUnreadFormats) {
    if (start.rfind(magic, 0) == 0) {
      throw InputError(fmt::format("{}: this version cannot read {}; convert it to a ROS 1 bag",
                                   file.string(), format));
    }
  }
  throw InputError(file.string() +
                   ": not a .keel log, a ROS 1 bag, a EuRoC folder or a KITTI raw drive");
}

bool is_input_folder(const std::filesystem::path& input) {
  std::error_code reported_on_opening;
  return std::filesystem::is_directory(input, reported_on_opening);
}

}  // namespace

std::unique_ptr<Source> open_source(const std::filesystem::path& input,
                                    const SourceOptions& options) {
  if (is_input_folder(input)) {
    std::unique_ptr<Source> folder =
        is_euroc_folder(input) ? open_euroc(input, options.use) : open_kitti(input, options.use);
    if (options.rig) {
      throw InputError(input.string() +
                       ": a data set's folder has its own calibration; leave out --rig, and change "
                       "settings with --set");
    }
    return reordered(std::move(folder));
  }
  std::unique_ptr<Container> container = open_container(input);
  if (!options.rig) {
    throw InputError(input.string() +
                     ": a bag needs --rig rig.yaml to describe its sensors; 'keel info' lists its "
                     "topics");
  }
  return reordered(open_ros_source(std::move(container), load_rig(*options.rig, options.use)));
}  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): it loses a unique_ptr passed by value.

void describe_foreign_input(const std::filesystem::path& input, std::ostream& out) {
  if (is_input_folder(input)) {
    (is_euroc_folder(input) ? describe_euroc : describe_kitti)(input, out);
    return;
  }
  const std::unique_ptr<Container> container = open_container(input);
  out << fmt::format("{}: ROS 1 bag\n", input.string());
  describe_topics(*container, out);
}

}  // namespace keel::cli
