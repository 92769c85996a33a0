#pragma once

#include "base/bounded_vector.h"
#include "base/select.h"
#include "vision/image.h"
#include "vision/mask.h"

namespace keel {

/// Spreads features over the image: a grid of cells, and the best Shi-Tomasi corner of each that
/// holds no feature yet.
class CornerGrid {
 public:
  CornerGrid(Arena& arena, int width, int height, int features);

  void clear();

  /// Counts a feature, which must be inside the image. Returns how many its cell held before.
  int occupy(const Vec2f& pixel);

  /// At most `count` new corners, best first, clear of each other and of the features counted.
  Span<const Vec2f> detect(const Pyramid& pyramid, const Mask& mask, int count);

 private:
  struct GridCell {
    Vec2f feature_px;
    Vec2f corner_px;
    int features;
  };

  int cell_of(const Vec2f& pixel) const;
  bool crowded(const Vec2f& pixel) const;

  int level_;    ///< Corners are found here, at about the scale that a Patch covers.
  int side_px_;  ///< Of a cell, in the whole image.
  int columns_;
  int rows_;
  Span<GridCell> cells_;
  BoundedVector<Ranked> ranked_;
  BoundedVector<Vec2f> corners_px_;
};

}  // namespace keel
