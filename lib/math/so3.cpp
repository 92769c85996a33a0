#include "math/so3.h"

#include <cmath>

#include "math/elementary.h"

namespace keel {
namespace {

/// Below this squared angle, three terms of a series are exact to rounding, and quicker.
constexpr double kSmallAngleSquared = 1e-4;

}  // namespace

Quat so3_exp(const Vec3& rotation_rad) {
  const double a2 = rotation_rad.squaredNorm();
  double w = 1 - a2 * (1.0 / 8 - a2 * (1.0 / 384));
  double scale = 0.5 - a2 * (1.0 / 48 - a2 * (1.0 / 3840));
  if (a2 >= kSmallAngleSquared) {
    const double angle = std::sqrt(a2);
    const SinCos half = sin_cos(angle / 2);
    w = half.cos;
    scale = half.sin / angle;
  }
  return {w, scale * rotation_rad.x(), scale * rotation_rad.y(), scale * rotation_rad.z()};
}

Vec3 so3_log(const Quat& q) {
  const double length = q.vec().norm();
  if (length == 0) {
    return Vec3::Zero();
  }
  const double angle = 2 * arctan2(length, std::fabs(q.w()));
  return q.vec() * ((q.w() < 0 ? -angle : angle) / length);
}

Mat3 so3_left_jacobian(const Vec3& rotation_rad) {
  const double a2 = rotation_rad.squaredNorm();
  double first = 0.5 - a2 * (1.0 / 24 - a2 * (1.0 / 720));
  double second = 1.0 / 6 - a2 * (1.0 / 120 - a2 * (1.0 / 5040));
  if (a2 >= kSmallAngleSquared) {
    const double angle = std::sqrt(a2);
    const SinCos whole = sin_cos(angle);
    first = (1 - whole.cos) / a2;
    second = (angle - whole.sin) / (a2 * angle);
  }
  const Mat3 k = skew(rotation_rad);
  return Mat3::Identity() + first * k + second * k * k;
}

Quat levelling_rotation(const Vec3& up) {
  const double across = up.head<2>().norm();
  const Vec3 axis = across > 0 ? Vec3(up.y() / across, -up.x() / across, 0) : Vec3(1, 0, 0);
  return so3_exp(axis * arctan2(across, up.z()));
}

double heading_rad(const Quat& q_world_body) {
  constexpr double kNearlyVertical = 0.98;
  const Mat3 R = q_world_body.toRotationMatrix();
  return std::fabs(R(2, 0)) < kNearlyVertical ? arctan2(R(1, 0), R(0, 0))
                                              : arctan2(-R(0, 1), R(1, 1));
}

Pose Pose::plus(const Vec6& error) const {
  return {(so3_exp(error.head<3>()) * q).normalized(), p + error.tail<3>()};
}

Vec6 Pose::minus(const Pose& other) const {
  Vec6 error;
  error << so3_log(q * other.q.conjugate()), p - other.p;
  return error;
}

}  // namespace keel
