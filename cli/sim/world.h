// Ray casting against a scenario's solids.
#pragma once

#include <Eigen/Geometry>
#include <optional>
#include <vector>

#include "sim/scenario.h"

namespace keel::cli::sim {

/// Where a ray meets a solid.
struct Spot {
  std::uint32_t face;       ///< Unique in the world.
  Eigen::Vector2d place_m;  ///< On the face. It moves with the solid.
  Eigen::Vector2d slant;    ///< The ray's direction along the face's two axes.
  double range_m;
};

/// Casts rays a bundle at a time: a LiDAR's column is a fan, and an image's tile a cone. Few solids
/// touch any one bundle, so the rest are culled once for all its rays.
class World {
 public:
  explicit World(const std::vector<Solid>& solids);

  /// Places the moving solids, for the next aim.
  void move_to(double time_s);

  /// Rays will leave the origin of the fan's frame, in its x-z plane and with x > 0.
  void aim(const Eigen::Isometry3d& T_world_fan, double max_range_m);

  /// Distance to the first surface along (x, z), a unit vector. Infinite if none is in range.
  [[nodiscard]] double range_m(const Eigen::Vector2d& direction_fan) const;

  /// Rays will leave the eye's origin within `half_angle_rad` of the unit vector `axis_eye`.
  void aim_cone(const Eigen::Isometry3d& T_world_eye, const Eigen::Vector3d& axis_eye,
                double half_angle_rad);

  /// The first surface along a unit vector within the cone.
  [[nodiscard]] std::optional<Spot> spot(const Eigen::Vector3d& direction_eye) const;

 private:
  struct Body {
    Solid solid;
    Eigen::Vector3d half_size_m;
    Eigen::Vector3d centre_world_m;
    Eigen::Matrix3d unit_from_world;  ///< Rotates and scales into the frame of the unit shape.
    double bounding_radius_m;
  };

  /// The bundle's frame in the frame of a unit shape.
  struct Target {
    std::uint32_t body;
    Shape shape;
    Eigen::Vector3d origin;
    Eigen::Matrix3d axes;
  };

  [[nodiscard]] Target target_of(std::uint32_t body, const Eigen::Isometry3d& T_world_bundle) const;

  std::vector<Body> bodies_;
  std::vector<Target> targets_;
  double max_range_m_ = 0.0;
};

}  // namespace keel::cli::sim
