#pragma once

#include "vision/window.h"

namespace keel {

constexpr int kMaxTracksInUpdate = 64;

/// The constraints of up to kMaxTracksInUpdate tracks on the window's clones, summed as
/// information.
class WindowSystem {
 public:
  WindowSystem(Arena& arena, int clones)
      : size_(6 * clones),
        information_(arena, size_, padded_columns(size_) + 1),
        point_rows_(arena, 3 * kMaxTracksInUpdate + kTileRows, size_) {}

  void clear();
  void add(const FeatureBlock& block, double weight);

  /// Begins the filter's update with the compressed rows, and returns how many there are. `offset`
  /// is where the clones were linearised, as their errors; null for where the filter has them.
  int write_rows(const Window& window, const double* offset, Filter& filter);

 private:
  int size_;
  int point_rows_used_ = 0;
  Dense information_;  ///< With its vector as one more column.
  Dense point_rows_;
};

}  // namespace keel
