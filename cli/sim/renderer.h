// What a lens sees of the world at one instant.
#pragma once

#include <vector>

#include "sim/texture.h"
#include "sim/world.h"

namespace keel::cli::sim {

/// One ray a pixel. The texture is filtered to the pixel's footprint, and only pixels on the border
/// between two faces take more rays.
class Renderer {
 public:
  explicit Renderer(const Scenario& scenario);

  /// Grey levels, row by row. Valid until the next call.
  const std::vector<float>& render(const Eigen::Isometry3d& T_world_camera, double time_s);

 private:
  struct Ray {
    Eigen::Vector3d direction;
    Eigen::Vector3d step_right;  ///< To the next pixel's direction.
    Eigen::Vector3d step_down;
    double width_rad;
  };

  struct Tile {
    Eigen::Vector3d axis = Eigen::Vector3d::Zero();
    double half_angle_rad = 0.0;
    std::vector<std::uint32_t> pixels;
  };

  [[nodiscard]] float shade(const std::optional<Spot>& spot, double ray_width_rad) const;
  [[nodiscard]] bool on_border(std::uint32_t pixel) const;
  [[nodiscard]] float supersample(const Ray& ray) const;

  std::uint32_t width_;
  double texels_per_m_;
  World world_;
  Texture texture_;
  std::vector<Ray> rays_;
  std::vector<Tile> tiles_;
  std::vector<std::uint32_t> faces_;
  std::vector<float> greys_;
};

}  // namespace keel::cli::sim
