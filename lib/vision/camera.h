#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "math/so3.h"

namespace keel {

enum class Lens : std::uint8_t { kRadialTangential, kEquidistant };

struct Projection {
  Vec2 pixel;     ///< The centre of the top left pixel is (0, 0).
  Mat2 by_plane;  ///< Its Jacobian.
};

/// A pinhole camera with a lens. A "plane" point is (x / z, y / z) in the camera's frame, where z
/// looks forward, x right and y down.
struct Camera {
  Pose T_imu_camera;
  int width = 0;
  int height = 0;
  Vec2 focal_px = Vec2::Ones();
  Vec2 centre_px = Vec2::Zero();
  Lens lens = Lens::kRadialTangential;
  Vec<4> distortion = Vec<4>::Zero();  ///< k1, k2, p1, p2, or k1 to k4.

  Projection project(const Vec2& plane) const;

  /// Nothing where the lens model folds back on itself, or the ray is over 80 degrees off the axis.
  std::optional<Vec2> unproject(const Vec2& pixel) const;
};

constexpr int kMaxCameras = 2;

/// The left camera first. One that is absent has no pixels.
using CameraRig = std::array<Camera, kMaxCameras>;

/// Nothing for a direction over 80 degrees off the axis.
inline std::optional<Vec2> to_plane(const Vec3& direction) {
  constexpr double kWidestTangent = 5.67;
  if (!(direction.z() > 0 &&
        direction.head<2>().squaredNorm() < square(kWidestTangent * direction.z()))) {
    return std::nullopt;
  }
  return direction.head<2>() / direction.z();
}

inline Vec3 to_ray(const Vec2& plane) { return {plane.x(), plane.y(), 1}; }

/// The Jacobian of to_plane().
inline Mat<2, 3> plane_by_direction(const Vec3& direction) {
  const double w = 1 / direction.z();
  Mat<2, 3> J;
  J << w, 0, -direction.x() * w * w, 0, w, -direction.y() * w * w;
  return J;
}

}  // namespace keel
