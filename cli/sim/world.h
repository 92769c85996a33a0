// Ray casting against a scenario's solids.
#pragma once

#include <Eigen/Geometry>
#include <vector>

#include "sim/scenario.h"

namespace keel::cli::sim {

/// Casts rays a fan at a time. A LiDAR's column and an image's column are both fans, and few solids
/// touch any one, so the rest are culled once for all its rays.
class World {
 public:
  explicit World(const std::vector<Solid>& solids);

  /// Rays will leave the origin of the fan's frame, in its x-z plane and with x > 0.
  void aim(const Eigen::Isometry3d& T_world_fan, double max_range_m);

  /// Distance to the first surface along (x, z), a unit vector. Infinite if none is in range.
  [[nodiscard]] double range_m(const Eigen::Vector2d& direction_fan) const;

 private:
  struct Body {
    Shape shape;
    Eigen::Vector3d centre_world_m;
    Eigen::Matrix3d unit_from_world;  ///< Rotates and scales into the frame of the unit shape.
    double bounding_radius_m;
  };

  /// The fan in the frame of a unit shape.
  struct Target {
    Shape shape;
    Eigen::Vector3d origin;
    Eigen::Vector3d x_axis;
    Eigen::Vector3d z_axis;
  };

  std::vector<Body> bodies_;
  std::vector<Target> targets_;
  double max_range_m_ = 0.0;
};

}  // namespace keel::cli::sim
