#include "sim/world.h"

#include <algorithm>
#include <limits>

#include "sim/kinematics.h"

namespace keel::cli::sim {
namespace {

constexpr double kNoHit = std::numeric_limits<double>::infinity();

/// The stretch of a ray that lies inside a convex shape. Empty when enter > leave.
struct Chord {
  double enter = -kNoHit;
  double leave = kNoHit;

  void clip(double from, double to) {
    enter = std::max(enter, from);
    leave = std::min(leave, to);
  }

  /// To |origin + t direction| <= 1, on one axis.
  void clip_to_slab(double origin, double direction) {
    if (direction != 0.0) {
      const double inverse = 1.0 / direction;
      clip(-origin * inverse - std::abs(inverse), -origin * inverse + std::abs(inverse));
    } else if (std::abs(origin) > 1.0) {
      leave = -kNoHit;
    }
  }

  /// To the unit circle, in two axes.
  void clip_to_disc(const Eigen::Vector2d& origin, const Eigen::Vector2d& direction) {
    const double a = direction.squaredNorm();
    const double b = origin.dot(direction);
    const double c = origin.squaredNorm() - 1.0;
    const double discriminant = b * b - a * c;
    if (discriminant > 0.0) {
      const double root = std::sqrt(discriminant);
      clip((-b - root) / a, (-b + root) / a);
    } else if (c > 0.0) {
      leave = -kNoHit;
    }
  }
};

double first_crossing(Shape shape, const Eigen::Vector3d& origin,
                      const Eigen::Vector3d& direction) {
  Chord chord;
  chord.clip_to_slab(origin.z(), direction.z());
  if (shape == Shape::kBox) {
    chord.clip_to_slab(origin.x(), direction.x());
    chord.clip_to_slab(origin.y(), direction.y());
  } else {
    chord.clip_to_disc(origin.head<2>(), direction.head<2>());
  }
  if (chord.enter > chord.leave || chord.leave <= 0.0) {
    return kNoHit;
  }
  return chord.enter > 0.0 ? chord.enter : chord.leave;
}

}  // namespace

World::World(const std::vector<Solid>& solids) {
  for (const Solid& solid : solids) {
    const Eigen::Isometry3d T_world_solid = transform_of(solid.centre);
    const Eigen::Vector3d half_size_m = 0.5 * Eigen::Vector3d(solid.size_m.data());
    bodies_.push_back({solid.shape, T_world_solid.translation(),
                       half_size_m.cwiseInverse().asDiagonal() * T_world_solid.linear().transpose(),
                       half_size_m.norm()});
  }
}

void World::aim(const Eigen::Isometry3d& T_world_fan, double max_range_m) {
  const Eigen::Matrix3d axes = T_world_fan.linear();
  max_range_m_ = max_range_m;
  targets_.clear();
  for (const Body& body : bodies_) {
    const Eigen::Vector3d offset_m = body.centre_world_m - T_world_fan.translation();
    const double radius_m = body.bounding_radius_m;
    if (std::abs(offset_m.dot(axes.col(1))) <= radius_m && offset_m.dot(axes.col(0)) >= -radius_m &&
        offset_m.norm() <= max_range_m + radius_m) {
      targets_.push_back({body.shape, body.unit_from_world * -offset_m,
                          body.unit_from_world * axes.col(0), body.unit_from_world * axes.col(2)});
    }
  }
}

double World::range_m(const Eigen::Vector2d& direction_fan) const {
  double nearest_m = kNoHit;
  for (const Target& target : targets_) {
    const Eigen::Vector3d direction =
        direction_fan.x() * target.x_axis + direction_fan.y() * target.z_axis;
    nearest_m = std::min(nearest_m, first_crossing(target.shape, target.origin, direction));
  }
  if (nearest_m > max_range_m_) {
    return kNoHit;
  }
  return nearest_m;
}

}  // namespace keel::cli::sim
