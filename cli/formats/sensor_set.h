// Which of a recording's sensors a run uses.
#pragma once

#include <keel/keel.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace keel::cli {

/// The IMU is always in the set. The default is every sensor that the input has.
class SensorSet {
 public:
  /// Reads a list such as "imu,lidar". Throws InputError for an unknown name, and for a set without
  /// an IMU.
  static SensorSet parse(std::string_view list);

  /// Whether to use the input's LiDARs, if it has any.
  [[nodiscard]] bool lidar() const { return lidar_; }

  /// How many of the input's cameras to use, at most.
  [[nodiscard]] std::uint32_t cameras() const { return cameras_; }

  /// Whether to use the input's wheel odometry, if it has any.
  [[nodiscard]] bool wheel() const { return wheel_; }

  /// Throws InputError if the user named a sensor that `input` lacks. `lack` ends the sentence.
  void require_present(bool has_lidar, bool has_camera, bool has_wheel, const std::string& input,
                       const std::string& lack) const;

  /// Whether the user named the sensors, so that an input which lacks one is an error.
  [[nodiscard]] bool named() const { return named_; }

 private:
  bool lidar_ = true;
  std::uint32_t cameras_ = KEEL_MAX_CAMERAS;
  bool wheel_ = true;
  bool named_ = false;
};

}  // namespace keel::cli
