#pragma once

#include <cstdint>
#include <vector>

#include "sim/scenario.h"

namespace keel::cli::sim {

/// An endless grey pattern that can be read at any sharpness: a mipmap.
class Texture {
 public:
  explicit Texture(Pattern pattern);

  /// About the mean over a square of side `width` around (u, v), all in texels.
  [[nodiscard]] float grey(double u, double v, double width) const;

 private:
  [[nodiscard]] float grey_in_level(std::uint32_t level, double u, double v) const;

  std::vector<std::vector<std::uint8_t>> levels_;
};

}  // namespace keel::cli::sim
