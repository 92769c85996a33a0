#include "vision/camera.h"

#include <cmath>

#include "math/elementary.h"

namespace keel {
namespace {

Projection distort_radial_tangential(const Vec2& plane, const Vec<4>& k) {
  const double x = plane.x();
  const double y = plane.y();
  const double r2 = x * x + y * y;
  const double gain = 1 + r2 * (k(0) + r2 * k(1));
  const double slope = 2 * (k(0) + 2 * r2 * k(1));
  const double shear = slope * x * y + 2 * (k(2) * x + k(3) * y);
  Projection out;
  out.pixel << gain * x + 2 * k(2) * x * y + k(3) * (r2 + 2 * x * x),
      gain * y + k(2) * (r2 + 2 * y * y) + 2 * k(3) * x * y;
  out.by_plane << gain + slope * x * x + 2 * k(2) * y + 6 * k(3) * x, shear, shear,
      gain + slope * y * y + 6 * k(2) * y + 2 * k(3) * x;
  return out;
}

Projection distort_equidistant(const Vec2& plane, const Vec<4>& k) {
  constexpr double kOnAxis = 1e-8;
  const double r = plane.norm();
  if (r < kOnAxis) {
    return {plane, Mat2::Identity()};
  }
  const double angle = arctan2(r, 1);
  const double a2 = angle * angle;
  const double gain = angle / r * (1 + a2 * (k(0) + a2 * (k(1) + a2 * (k(2) + a2 * k(3)))));
  const double slope =
      (1 + a2 * (3 * k(0) + a2 * (5 * k(1) + a2 * (7 * k(2) + a2 * 9 * k(3))))) / (1 + r * r);
  return {gain * plane,
          gain * Mat2::Identity() + (slope - gain) / (r * r) * plane * plane.transpose()};
}

}  // namespace

Projection Camera::project(const Vec2& plane) const {
  const Projection unit = lens == Lens::kEquidistant ? distort_equidistant(plane, distortion)
                                                     : distort_radial_tangential(plane, distortion);
  return {focal_px.cwiseProduct(unit.pixel) + centre_px, focal_px.asDiagonal() * unit.by_plane};
}

std::optional<Vec2> Camera::unproject(const Vec2& pixel) const {
  constexpr int kMaxNewtonSteps = 12;
  constexpr double kLastStep_px = 1e-2;  // Convergence is quadratic, so this leaves about 1e-7.
  Vec2 plane = (pixel - centre_px).cwiseQuotient(focal_px);
  for (int step = 0; step < kMaxNewtonSteps; ++step) {
    const Projection at = project(plane);
    if (!(at.by_plane.determinant() > 0 && at.by_plane.trace() > 0)) {
      break;
    }
    const Vec2 miss_px = pixel - at.pixel;
    plane += at.by_plane.inverse() * miss_px;
    if (miss_px.squaredNorm() < square(kLastStep_px)) {
      return to_plane(to_ray(plane));
    }
  }
  return std::nullopt;
}

}  // namespace keel
