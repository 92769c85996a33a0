// Which of a recording's sensors a run uses.
#pragma once

#include <string_view>

namespace keel::cli {

/// The IMU is always in the set. The default is every sensor that the input has.
class SensorSet {
 public:
  /// Reads a list such as "imu,lidar". Throws InputError for an unknown name, for a sensor that
  /// this version cannot use, and for a set without an IMU.
  static SensorSet parse(std::string_view list);

  /// Whether to use the input's LiDARs, if it has any.
  [[nodiscard]] bool lidar() const { return lidar_; }

  /// Whether the user named the sensors, so that an input which lacks one is an error.
  [[nodiscard]] bool named() const { return named_; }

 private:
  bool lidar_ = true;
  bool named_ = false;
};

}  // namespace keel::cli
