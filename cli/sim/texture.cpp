#include "sim/texture.h"

#include <algorithm>

#include "sim/random.h"

namespace keel::cli::sim {
namespace {

constexpr std::uint32_t kTextureLevels = 11;
constexpr std::uint32_t kTextureSide = 1U << (kTextureLevels - 1U);

using Texels = std::vector<std::uint8_t>;

/// Rectangles of halving sizes, the small over the large. Each size covers about a third.
Texels patches(Random& random) {
  constexpr std::uint32_t kLargestPatch = 128;
  constexpr std::uint32_t kSmallestPatch = 4;
  constexpr std::uint8_t kGroundGrey = 128;
  Texels texels(std::size_t{kTextureSide} * kTextureSide, kGroundGrey);
  const auto draw = [&](double low, double high) {
    return static_cast<std::uint32_t>(random.uniform(low, high));
  };
  for (std::uint32_t size = kLargestPatch; size >= kSmallestPatch; size /= 2) {
    for (std::size_t covered = 0; 3 * covered < texels.size();) {
      const std::uint32_t left = draw(0, kTextureSide);
      const std::uint32_t top = draw(0, kTextureSide);
      const std::uint32_t width = draw(size, 2.0 * size);
      const std::uint32_t height = draw(size, 2.0 * size);
      const auto grey = static_cast<std::uint8_t>(draw(30, 235));
      for (std::uint32_t y = top; y < top + height; ++y) {
        for (std::uint32_t x = left; x < left + width; ++x) {
          texels[y % kTextureSide * kTextureSide + x % kTextureSide] = grey;
        }
      }
      covered += std::size_t{width} * height;
    }
  }
  return texels;
}

/// Lays stripes of uneven width and grey over most of the contrast of `texels`.
void add_stripes(Texels& texels, Random& random) {
  constexpr double kStripeShare = 0.75;
  constexpr double kMeanStripeWidth = 12.0;
  double grey = 0.0;
  for (std::uint32_t y = 0; y < kTextureSide; ++y) {
    if (y == 0 || random.uniform() * kMeanStripeWidth < 1.0) {
      grey = random.uniform(30, 235);
    }
    for (std::uint32_t x = 0; x < kTextureSide; ++x) {
      std::uint8_t& texel = texels[y * kTextureSide + x];
      texel = static_cast<std::uint8_t>(kStripeShare * grey + (1.0 - kStripeShare) * texel);
    }
  }
}

Texels halved(const Texels& fine, std::size_t fine_side) {
  Texels coarse;
  coarse.reserve(fine.size() / 4);
  for (std::size_t y = 0; y < fine_side; y += 2) {
    for (std::size_t i = y * fine_side; i < (y + 1) * fine_side; i += 2) {
      coarse.push_back(static_cast<std::uint8_t>(
          (fine[i] + fine[i + 1] + fine[i + fine_side] + fine[i + fine_side + 1] + 2) / 4));
    }
  }
  return coarse;
}

float mix(float a, float b, float share_of_b) { return a + share_of_b * (b - a); }

}  // namespace

Texture::Texture(Pattern pattern) {
  Random random(0, Stream::kTexture);
  levels_.push_back(patches(random));
  if (pattern == Pattern::kStripes) {
    add_stripes(levels_.front(), random);
  }
  for (std::uint32_t side = kTextureSide; side > 1; side /= 2) {
    levels_.push_back(halved(levels_.back(), side));
  }
}

float Texture::grey(double u, double v, double width) const {
  if (width <= 1.0) {
    return grey_in_level(0, u, v);
  }
  const float depth = std::log2(static_cast<float>(std::min(width, kTextureSide - 1.0)));
  const auto level = static_cast<std::uint32_t>(depth);
  return mix(grey_in_level(level, u, v), grey_in_level(level + 1, u, v),
             depth - static_cast<float>(level));
}

float Texture::grey_in_level(std::uint32_t level, double u, double v) const {
  // Whole repeats, added so that truncation rounds down. Texel centres lie at halves.
  constexpr double kShift = 1024.0 * kTextureSide - 0.5;
  const std::int64_t side = kTextureSide >> level;
  const double scale = static_cast<double>(side) / kTextureSide;
  const double x = u * scale + kShift;
  const double y = v * scale + kShift;
  const auto left = static_cast<std::int64_t>(x);
  const auto top = static_cast<std::int64_t>(y);
  const auto along_row = [&](std::int64_t row) {
    const std::uint8_t* texels = &levels_[level][(row & (side - 1)) * side];
    return mix(texels[left & (side - 1)], texels[(left + 1) & (side - 1)],
               static_cast<float>(x - static_cast<double>(left)));
  };
  return mix(along_row(top), along_row(top + 1), static_cast<float>(y - static_cast<double>(top)));
}

}  // namespace keel::cli::sim
