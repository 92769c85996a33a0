#include "vision/window_system.h"

#include <algorithm>
#include <cmath>

namespace keel {

void WindowSystem::clear() {
  information_.zero(size_, padded_columns(size_) + 1);
  point_rows_used_ = 0;
}

void WindowSystem::add(const FeatureBlock& block, double weight) {
  const Dense rows = point_rows_.from(point_rows_used_, 0);
  block.add_information(weight, information_, padded_columns(size_));
  rows.zero(3, size_);
  block.write_point_rows(std::sqrt(weight) * Mat3::Identity(), rows);
  point_rows_used_ += 3;
}

int WindowSystem::write_rows(const Window& window, const double* offset, Filter& filter) {
  // However many rows there were, the Cholesky factor of their information has no more than the
  // window has errors. Pivots this small are rounding along the directions that no camera sees.
  constexpr double kLeastInformation = 1e-2;
  if (point_rows_used_ == 0) {
    return 0;
  }
  const int vector_column = padded_columns(size_);
  add_gram(point_rows_, point_rows_used_, size_, -1, information_);
  eliminate(information_, size_, vector_column + 1, kLeastInformation);
  const Rows compressed = filter.begin_update(size_);
  int used = 0;
  for (int r = 0; r < size_; ++r) {
    if (information_(r, r) > 0) {
      std::copy_n(information_.row(r), size_,
                  compressed.jacobian.row(used) + window.first_column());
      double residual = information_(r, vector_column);
      for (int c = r; offset != nullptr && c < size_; ++c) {
        residual += information_(r, c) * offset[c];
      }
      compressed.residual[used++] = residual;
    }
  }
  return used;
}

}  // namespace keel
