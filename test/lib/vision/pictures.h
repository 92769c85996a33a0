// Synthetic images, whose geometry is known exactly.
#pragma once

#include <algorithm>

#include "lib/vision/rig.h"
#include "vision/image.h"

namespace keel::vision_test {

/// Smooth random blotches at three scales, in grey levels. `at` is in about pixels.
inline double texture(const Vec2& at) {
  constexpr int kSide = 128;
  static const std::vector<double> lattice = [] {
    Random random(7);
    std::vector<double> values(std::size_t{kSide} * kSide);
    std::generate(values.begin(), values.end(), [&] { return random.uniform(-1, 1); });
    return values;
  }();
  double grey = 120;
  for (const double period : {5.0, 11.0, 29.0}) {
    const Vec2 cell = at.array() / period + 100 * period;
    const int x = static_cast<int>(cell.x());
    const int y = static_cast<int>(cell.y());
    const auto blend = [](double a, double b, double t) {
      return a + (b - a) * t * t * (3 - 2 * t);
    };
    const auto across = [&](int row) {
      const double* values = &lattice[row % kSide * kSide];
      return blend(values[x % kSide], values[(x + 1) % kSide], cell.x() - x);
    };
    grey += 38 * blend(across(y), across(y + 1), cell.y() - y);
  }
  return grey;
}

struct Picture {
  /// `shade` gives the grey level at a pixel.
  template <typename Shade>
  explicit Picture(Shade shade, int columns = kWidth, int rows = kHeight, int padding = 0)
      : width(columns), height(rows), stride(columns + padding) {
    pixels.resize(std::size_t{1} * stride * (height - 1) + width, 255);
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) {
        pixels[y * stride + x] =
            static_cast<std::uint8_t>(std::clamp<double>(shade(Vec2(x, y)) + 0.5, 0, 255));
      }
    }
  }

  Image image() const { return {pixels.data(), width, height, stride}; }

  int width;
  int height;
  int stride;
  std::vector<std::uint8_t> pixels;
};

inline Picture noise_picture(double mean_grey, double sigma_grey, int seed) {
  Random random(seed);
  return Picture([&](const Vec2& /*pixel*/) { return mean_grey + sigma_grey * random.normal(); });
}

/// A textured wall across the world's x axis.
constexpr double kWall_m = 2.5;

inline Vec3 wall_point_m(const Camera& camera, const Pose& T_world_imu, const Vec2& pixel) {
  const Pose T = T_world_imu * camera.T_imu_camera;
  const Vec3 ray = T.q * to_ray(camera.unproject(pixel).value_or(Vec2::Zero()));
  return T.p + ray * (kWall_m - T.p.x()) / ray.x();
}

/// The seed chooses the sensor's noise.
inline Picture wall_picture(const Camera& camera, const Pose& T_world_imu, int seed) {
  Random random(seed);
  return Picture([&](const Vec2& pixel) {
    return texture(wall_point_m(camera, T_world_imu, pixel).tail<2>() * kFocal_px / kWall_m) +
           random.uniform(-2, 2);
  });
}

}  // namespace keel::vision_test
