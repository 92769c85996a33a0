// For tests that write their own input files.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "formats/input_error.h"

namespace keel::cli {

/// Gives each test an empty folder.
class InputTest : public testing::Test {
 protected:
  void SetUp() override { std::filesystem::create_directories(folder); }
  void TearDown() override { std::filesystem::remove_all(folder); }

  std::filesystem::path write(const std::string& name, const std::string& content) const {
    std::filesystem::path file = folder / name;
    std::filesystem::create_directories(file.parent_path());
    std::filesystem::remove(file);  // Truncating it would wait for the disk.
    std::ofstream(file, std::ios::binary) << content;
    return file;
  }

  const std::filesystem::path folder =
      std::filesystem::path(testing::TempDir()) / ("keel_input_" + std::to_string(getpid()));
};

/// The message of the InputError that `action` throws.
template <typename Action>
std::string refusal_of(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "nothing was refused";
}

/// `text` with the first `from` turned into `to`.
inline std::string with_replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

inline constexpr const char* kTestRig = R"(imu:
  topic: /imu
  update_rate: 100
  accelerometer_unit: m/s2
  gyroscope_noise_density: 0.00017
  gyroscope_random_walk: 2.0e-05
  accelerometer_noise_density: 0.002
  accelerometer_random_walk: 0.003
lidar:
  topic: /points
  T_imu_lidar: [[0, -1, 0, 0.1], [1, 0, 0, 0.2], [0, 0, 1, 0.3], [0, 0, 0, 1]]
  min_range_m: 0.5
  max_range_m: 30
  range_sigma_m: 0.01
)";

inline constexpr const char* kTestWheel = R"(wheel:
  topic: /odom
  T_imu_base: [[1, 0, 0, 0.1], [0, 1, 0, 0], [0, 0, 1, -0.4], [0, 0, 0, 1]]
  speed_sigma_m_s: 0.03
  yaw_rate_sigma_rad_s: 0.04
)";

}  // namespace keel::cli
