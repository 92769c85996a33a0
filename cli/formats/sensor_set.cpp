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
  bool imu = false;
  std::istringstream stream(words);
  for (std::string name; stream >> name;) {
    if (name == "imu") {
      imu = true;
    } else if (name == "lidar") {
      set.lidar_ = true;
    } else if (name == "camera" || name == "cam0" || name == "wheel") {
      throw InputError(
          fmt::format("--use: this version cannot use '{}'; it fuses imu and lidar", name));
    } else {
      throw InputError(fmt::format("--use: '{}' is not a sensor; choose from imu and lidar", name));
    }
  }
  if (!imu) {
    throw InputError(fmt::format("--use: '{}' lacks 'imu', which the motion model needs", list));
  }
  return set;
}

}  // namespace keel::cli
