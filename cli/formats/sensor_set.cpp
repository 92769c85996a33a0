#include "formats/sensor_set.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <string>

#include "formats/input_error.h"
#include "formats/text.h"

namespace keel::cli {

SensorSet SensorSet::parse(std::string_view list) {
  std::string words = lower_case(std::string(list));
  std::replace(words.begin(), words.end(), ',', ' ');

  SensorSet set;
  set.named_ = true;
  set.lidar_ = false;
  set.cameras_ = 0;
  bool imu = false;
  std::istringstream stream(words);
  for (std::string name; stream >> name;) {
    if (name == "imu") {
      imu = true;
    } else if (name == "lidar") {
      set.lidar_ = true;
    } else if (name == "camera" || name == "cameras") {
      set.cameras_ = KEEL_MAX_CAMERAS;
    } else if (name == "cam0") {
      set.cameras_ = std::max(set.cameras_, 1U);
    } else if (name == "wheel") {
      throw InputError(
          fmt::format("--use: this version cannot use '{}'; it fuses imu, lidar and camera", name));
    } else {
      throw InputError(fmt::format(
          "--use: '{}' is not a sensor; choose from imu, lidar, camera and cam0", name));
    }
  }
  if (!imu) {
    throw InputError(fmt::format("--use: '{}' lacks 'imu', which the motion model needs", list));
  }
  return set;
}

void SensorSet::require_present(bool has_lidar, bool has_camera, const std::string& input,
                                const std::string& lack) const {
  const bool lacks_lidar = lidar_ && !has_lidar;
  if (named_ && (lacks_lidar || (cameras_ > 0 && !has_camera))) {
    throw InputError(
        fmt::format("{}: --use names {}, but {}", input, lacks_lidar ? "lidar" : "a camera", lack));
  }
}

}  // namespace keel::cli
