// Memory, random numbers and cameras for the tests of vision.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <optional>
#include <vector>

#include "base/arena.h"
#include "base/bits.h"
#include "vision/camera.h"

namespace keel::vision_test {

/// Aligned memory. By default every number in it is NaN, so that a read before a write shows.
class DirtyMemory {
 public:
  explicit DirtyMemory(std::size_t bytes, int fill = 0xFF) : lines_(bytes / sizeof(Line) + 1) {
    std::memset(lines_.data(), fill, lines_.size() * sizeof(Line));
  }
  void* data() { return lines_.data(); }

 private:
  struct alignas(Arena::kAlignment) Line {
    std::array<unsigned char, Arena::kAlignment> bytes;
  };
  std::vector<Line> lines_;
};

/// An object with an arena of its own.
template <typename T>
class Carved {
 public:
  template <typename... Arguments>
  explicit Carved(const Arguments&... arguments)
      : memory_(measure(arguments...)), arena_(memory_.data()), object_(arena_, arguments...) {}
  Carved(const Carved&) = delete;
  Carved& operator=(const Carved&) = delete;
  ~Carved() = default;

  T& operator*() { return object_; }
  T* operator->() { return &object_; }

 private:
  template <typename... Arguments>
  static std::size_t measure(const Arguments&... arguments) {
    Arena arena;
    [[maybe_unused]] const T object(arena, arguments...);
    return arena.used_bytes();
  }

  DirtyMemory memory_;
  Arena arena_;
  T object_;
};

template <typename T>
Span<T> span_of(std::vector<T>& values) {
  return {values.data(), values.size()};
}

/// The same draws with any standard library.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) { digest_.add(seed); }

  double uniform(double low, double high) {
    digest_.add(++draws_);
    digest_.add(draws_);
    return low + (high - low) * static_cast<double>(digest_.value() >> 11U) * 0x1p-53;
  }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform(0, 1)));
    return radius * std::cos(uniform(0, 2 * M_PI));
  }

  template <int Size>
  Vec<Size> normals(double sigma = 1) {
    Vec<Size> out;
    for (int i = 0; i < Size; ++i) {
      out(i) = sigma * normal();
    }
    return out;
  }

 private:
  Digest digest_;
  std::uint64_t draws_ = 0;
};

constexpr int kWidth = 256;
constexpr int kHeight = 192;
constexpr double kFocal_px = 220;
constexpr double kGravity_m_s2 = 9.81;

/// Looks along the IMU's x. The cameras differ in lens and direction, so it is not rectified.
inline CameraRig stereo_rig() {
  const Quat forward(0.5, -0.5, 0.5, -0.5);
  CameraRig rig;
  for (Camera& camera : rig) {
    camera.width = kWidth;
    camera.height = kHeight;
    camera.focal_px = {kFocal_px, kFocal_px - 2};
    camera.centre_px = {kWidth / 2.0 + 3, kHeight / 2.0 - 2};
  }
  rig[0].T_imu_camera = {forward, {0.05, 0.06, 0.02}};
  rig[0].distortion << -0.2, 0.05, 0.002, -0.001;
  rig[1].T_imu_camera = {forward * so3_exp({0.02, -0.015, 0.03}), {0.055, -0.09, 0.025}};
  rig[1].lens = Lens::kEquidistant;
  rig[1].distortion << 0.05, -0.02, 0.01, -0.003;
  return rig;
}

}  // namespace keel::vision_test
