// A box-shaped room, paths through it, and what ideal sensors read there. Uses nothing of lib/.
#pragma once

#include <Eigen/Geometry>
#include <algorithm>
#include <functional>
#include <vector>

#include "support/numeric.h"

namespace keel::test {

using Eigen::AngleAxisd;
using Eigen::Isometry3d;
using Eigen::Vector3d;

constexpr double kGravity_m_s2 = 9.81;
constexpr double kRangeSigma_m = 0.01;

/// T_room_imu at a time in seconds.
using Path = std::function<Isometry3d(double)>;

inline Isometry3d placed(const Vector3d& position_m, double yaw_rad = 0, double pitch_rad = 0,
                         double roll_rad = 0) {
  return Isometry3d(Eigen::Translation3d(position_m) * AngleAxisd(yaw_rad, Vector3d::UnitZ()) *
                    AngleAxisd(pitch_rad, Vector3d::UnitY()) *
                    AngleAxisd(roll_rad, Vector3d::UnitX()));
}

inline Isometry3d at_rest(double /*time_s*/) { return Isometry3d::Identity(); }

/// Moves and turns about every axis, from the first instant.
inline Isometry3d weaving(double t) {
  return placed({1.5 * std::sin(0.8 * t), std::sin(0.6 * t), 0.2 * std::sin(t)},
                0.8 * std::sin(0.9 * t), 0.1 * std::sin(1.3 * t), 0.15 * std::sin(1.1 * t));
}

struct Kinematics {
  Vector3d velocity_room_m_s;
  Vector3d rate_rad_s;
  Vector3d force_m_s2;
};

inline Kinematics kinematics_of(const Path& path, double time_s) {
  constexpr double kStep_s = 1e-4;
  const Isometry3d before = path(time_s - kStep_s);
  const Isometry3d now = path(time_s);
  const Isometry3d after = path(time_s + kStep_s);
  const AngleAxisd turn(before.linear().transpose() * after.linear());
  const Vector3d acceleration_m_s2 =
      (before.translation() - 2 * now.translation() + after.translation()) / (kStep_s * kStep_s);
  return {(after.translation() - before.translation()) / (2 * kStep_s),
          turn.axis() * turn.angle() / (2 * kStep_s),
          now.linear().transpose() * (acceleration_m_s2 + Vector3d(0, 0, kGravity_m_s2))};
}

struct Room {
  Vector3d low_m{-5.3, -3.7, -1.3};
  Vector3d high_m{6.4, 4.2, 2.3};

  /// From a point inside, along a unit vector.
  double range_m(const Vector3d& from_m, const Vector3d& ray) const {
    double nearest_m = INFINITY;
    for (int axis = 0; axis < 3; ++axis) {
      const double gap_m = (ray(axis) > 0 ? high_m : low_m)(axis)-from_m(axis);
      nearest_m = std::min(nearest_m, std::fabs(gap_m / ray(axis)));
    }
    return nearest_m;
  }
};

/// Runs along x, with both ends out of sight.
inline Room corridor() { return {{-1e4, -1.7, -1.3}, {1e4, 1.4, 1.6}}; }

/// A sweep of random rays about `middle_s`, as points with members x, y, z and time from the
/// middle.
template <typename Point>
std::vector<Point> sweep_of(const Room& room, const Path& T_room_lidar, double middle_s,
                            Random& random, int count = 2000, double sigma_m = kRangeSigma_m) {
  constexpr double kSweep_s = 0.0625;  // Exact as a float, so that the middle is exact too.
  constexpr double kMaxRange_m = 30;
  constexpr int kColumns = 21;
  std::vector<Point> points;
  for (int column = 0; column < kColumns; ++column) {
    const double time_s = kSweep_s * (column / (kColumns - 1.0) - 0.5);
    const Isometry3d pose = T_room_lidar(middle_s + time_s);
    for (int i = column; i < count; i += kColumns) {
      const Vector3d ray = random.normals<3>().cwiseProduct(Vector3d(1, 1, 0.5)).normalized();
      const double range_m = room.range_m(pose.translation(), pose.linear() * ray);
      const Eigen::Vector3f p =
          (ray * (range_m < kMaxRange_m ? range_m + sigma_m * random.normal() : 0)).cast<float>();
      points.push_back({p.x(), p.y(), p.z(), static_cast<float>(time_s)});
    }
  }
  return points;
}

}  // namespace keel::test
