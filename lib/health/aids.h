// The sensors that aid the IMU, numbered in one sequence.
#pragma once

#include <keel/keel.h>

#include <array>
#include <cstdint>

namespace keel {

constexpr int kFirstLidar = 0;
constexpr int kLeftCamera = kFirstLidar + KEEL_MAX_LIDARS;
constexpr int kRightCamera = kLeftCamera + 1;
constexpr int kMaxAids = kRightCamera + 1;

constexpr bool is_lidar(int aid) { return aid < kLeftCamera; }
constexpr keel_sensor_kind kind_of(int aid) {
  return is_lidar(aid) ? KEEL_SENSOR_LIDAR : KEEL_SENSOR_CAMERA;
}
constexpr std::uint32_t index_of(int aid) {
  return is_lidar(aid) ? aid - kFirstLidar : aid - kLeftCamera;
}

/// Which aids a configuration has.
class AidSet {
 public:
  explicit AidSet(const keel_config& config) {
    for (int aid = 0; aid < kMaxAids; ++aid) {
      present_[aid] = index_of(aid) < (is_lidar(aid) ? config.lidar_count : config.camera_count);
    }
  }

  bool has(int aid) const { return present_[aid]; }
  bool empty() const { return present_ == std::array<bool, kMaxAids>{}; }

  /// The aid with this kind and index, or -1.
  int find(std::uint32_t kind, std::uint32_t index) const {
    for (int aid = 0; aid < kMaxAids; ++aid) {
      if (present_[aid] && kind_of(aid) == kind && index_of(aid) == index) {
        return aid;
      }
    }
    return -1;
  }

 private:
  std::array<bool, kMaxAids> present_{};
};

}  // namespace keel
