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
  set.wheel_ = false;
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
    } else if (name == "wheel" || name == "wheels") {
      set.wheel_ = true;
    } else {
      throw InputError(fmt::format(
          "--use: '{}' is not a sensor; choose from imu, lidar, camera, cam0 and wheel", name));
    }
  }
  if (!imu) {
    throw InputError(fmt::format("--use: '{}' lacks 'imu', which the motion model needs", list));
  }
  return set;
}

void SensorSet::require_present(bool has_lidar, bool has_camera, bool has_wheel,
                                const std::string& input, const std::string& lack) const {
  const auto require = [&](bool wanted, bool present, const char* sensor) {
    if (named_ && wanted && !present) {
      throw InputError(fmt::format("{}: --use names {}, but {}", input, sensor, lack));
    }
  };
  require(lidar_, has_lidar, "lidar");
  require(cameras_ > 0, has_camera, "a camera");
  require(wheel_, has_wheel, "wheel");
}

}  // namespace keel::cli
