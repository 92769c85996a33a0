// The cameras of the tests of vision.
#pragma once

#include <vector>

#include "support/carved.h"
#include "support/numeric.h"
#include "vision/camera.h"

namespace keel::vision_test {

using test::Carved;
using test::Random;

template <typename T>
Span<T> span_of(std::vector<T>& values) {
  return {values.data(), values.size()};
}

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
