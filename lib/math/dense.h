// The few large kernels, over arena memory. Each output sums its terms in index order, so the
// vector width changes the speed and never the bits.
#pragma once

#include <cstddef>

#include "base/arena.h"
#include "math/types.h"

namespace keel {

/// Kernels work on whole tiles: storage is padded to these multiples, and padding holds zeros.
constexpr int kTileRows = 4;
constexpr int kTileColumns = 8;

constexpr int padded_rows(int rows) { return static_cast<int>(round_up(rows, kTileRows)); }
constexpr int padded_columns(int columns) {
  return static_cast<int>(round_up(columns, kTileColumns));
}

/// A row-major view.
class Dense {
 public:
  Dense() = default;
  Dense(double* data, int stride) : data_(data), stride_(stride) {}
  Dense(Arena& arena, int rows, int columns)
      : data_(arena.take<double>(std::size_t{1} * padded_rows(rows) * padded_columns(columns))
                  .data()),
        stride_(padded_columns(columns)) {}

  int stride() const { return stride_; }
  double* row(int r) const { return data_ + std::ptrdiff_t{r} * stride_; }
  double& operator()(int r, int c) const { return row(r)[c]; }
  Dense from(int r, int c) const { return {row(r) + c, stride_}; }

  template <int Rows, int Columns = Rows>
  Mat<Rows, Columns> get(int r, int c) const {
    Mat<Rows, Columns> block;
    for (int i = 0; i < Rows; ++i) {
      for (int j = 0; j < Columns; ++j) {
        block(i, j) = (*this)(r + i, c + j);
      }
    }
    return block;
  }

  template <int Rows, int Columns>
  void set(int r, int c, const Mat<Rows, Columns>& block) const {
    for (int i = 0; i < Rows; ++i) {
      for (int j = 0; j < Columns; ++j) {
        (*this)(r + i, c + j) = block(i, j);
      }
    }
  }

  void zero(int rows, int columns) const;

 private:
  double* data_ = nullptr;
  int stride_ = 0;
};

struct ProductShape {
  int rows;  ///< Of the result.
  int columns;
  int depth;  ///< Terms in each sum.
};

/// C += A B. Terms that are zero throughout a tile of A are skipped, so a sparse A is cheap.
void add_product(const Dense& A, const Dense& B, ProductShape shape, const Dense& C);

/// C += sign * W' W, for a `depth` x `size` W and a symmetric C, which stays exactly symmetric.
void add_gram(const Dense& W, int depth, int size, double sign, const Dense& C);

void transpose(const Dense& from, int rows, int columns, const Dense& to);

/// Turns [S | B], with S = L L' of `size` rows, into [L' | inverse(L) B], reading only the upper
/// triangle of S. A row whose pivot is not above `min_pivot` becomes zero, so S may be
/// semidefinite. Returns the rank.
int eliminate(const Dense& augmented, int size, int columns, double min_pivot);

}  // namespace keel
