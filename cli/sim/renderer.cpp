#include "sim/renderer.h"

#include <algorithm>

#include "sim/lens.h"

namespace keel::cli::sim {
namespace {

constexpr std::uint32_t kTileSidePx = 16;
constexpr std::uint32_t kSkyFace = std::numeric_limits<std::uint32_t>::max();
constexpr float kSkyGrey = 215.0F;

}  // namespace

Renderer::Renderer(const Scenario& scenario)
    : width_(scenario.camera.width),
      texels_per_m_(1.0 / scenario.paint.texel_m),
      world_(scenario.solids),
      texture_(scenario.paint.pattern) {
  const CameraSpec& spec = scenario.camera;
  const std::uint32_t tiles_across = (width_ + kTileSidePx - 1) / kTileSidePx;
  tiles_.resize(std::size_t{tiles_across} * ((spec.height + kTileSidePx - 1) / kTileSidePx));
  for (std::uint32_t y = 0; y < spec.height; ++y) {
    for (std::uint32_t x = 0; x < width_; ++x) {
      const Eigen::Vector3d direction = ray_through(spec, x, y);
      const Eigen::Vector3d right = ray_through(spec, x + 1, y) - direction;
      const Eigen::Vector3d down = ray_through(spec, x, y + 1) - direction;
      rays_.push_back({direction, right, down, std::max(right.norm(), down.norm())});
      Tile& tile = tiles_[y / kTileSidePx * tiles_across + x / kTileSidePx];
      tile.pixels.push_back(y * width_ + x);
      tile.axis += direction;
    }
  }
  for (Tile& tile : tiles_) {
    tile.axis.normalize();
    for (const std::uint32_t pixel : tile.pixels) {
      const Ray& ray = rays_[pixel];
      tile.half_angle_rad =
          std::max(tile.half_angle_rad, (ray.direction - tile.axis).norm() + 2.0 * ray.width_rad);
    }
  }
  faces_.resize(rays_.size());
  greys_.resize(rays_.size());
}

const std::vector<float>& Renderer::render(const Eigen::Isometry3d& T_world_camera, double time_s) {
  world_.move_to(time_s);
  for (const Tile& tile : tiles_) {
    world_.aim_cone(T_world_camera, tile.axis, tile.half_angle_rad);
    for (const std::uint32_t pixel : tile.pixels) {
      const std::optional<Spot> spot = world_.spot(rays_[pixel].direction);
      faces_[pixel] = spot ? spot->face : kSkyFace;
      greys_[pixel] = shade(spot, rays_[pixel].width_rad);
    }
  }
  for (const Tile& tile : tiles_) {
    world_.aim_cone(T_world_camera, tile.axis, tile.half_angle_rad);
    for (const std::uint32_t pixel : tile.pixels) {
      if (on_border(pixel)) {
        greys_[pixel] = supersample(rays_[pixel]);
      }
    }
  }
  return greys_;
}

float Renderer::shade(const std::optional<Spot>& spot, double ray_width_rad) const {
  constexpr int kMostTaps = 3;
  constexpr double kLeastCosine2 = 1e-4;
  if (!spot) {
    return kSkyGrey;
  }
  // Each face has its own part of the texture, and its own brightness.
  const double face = spot->face;
  const Eigen::Vector2d centre = texels_per_m_ * spot->place_m + face * Eigen::Vector2d(389, 613);
  const float brightness = 1.0F - 0.05F * static_cast<float>(spot->face % 6);

  // A slanted pixel's footprint is long, so it is read as a row of squares.
  const double width = texels_per_m_ * spot->range_m * ray_width_rad;
  const double stretch = 1.0 / std::sqrt(std::max(1.0 - spot->slant.squaredNorm(), kLeastCosine2));
  const int taps = std::min(static_cast<int>(stretch + 0.4), kMostTaps);
  const double tap_length = width * stretch / taps;
  float sum = 0.0F;
  for (int tap = 0; tap < taps; ++tap) {
    const Eigen::Vector2d at = centre + (tap - 0.5 * (taps - 1)) * tap_length * spot->slant;
    sum += texture_.grey(at.x(), at.y(), std::max(width, tap_length));
  }
  return brightness * sum / static_cast<float>(taps);
}

bool Renderer::on_border(std::uint32_t pixel) const {
  // Neighbours wrap around the ends of rows, which costs only a few needless rays.
  const auto differs = [&](std::uint32_t other) {
    return other < faces_.size() && faces_[other] != faces_[pixel];
  };
  return differs(pixel - 1) || differs(pixel + 1) || differs(pixel - width_) ||
         differs(pixel + width_);
}

float Renderer::supersample(const Ray& ray) const {
  // No two samples share a row or a column, so that level and upright edges move in eighths.
  constexpr int kSamples = 8;
  constexpr int kRowStride = 3;
  float sum = 0.0F;
  for (int i = 0; i < kSamples; ++i) {
    const double right = (i + 0.5) / kSamples - 0.5;
    const double down = ((kRowStride * i + 1) % kSamples + 0.5) / kSamples - 0.5;
    sum += shade(world_.spot(ray.direction + right * ray.step_right + down * ray.step_down),
                 ray.width_rad);
  }
  return sum / kSamples;
}

}  // namespace keel::cli::sim
