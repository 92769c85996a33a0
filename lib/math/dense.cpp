#include "math/dense.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "math/simd.h"

namespace keel {
namespace {

/// Up to kDepth terms of kTileRows sums: their left factors, and the rows of B that they scale.
class Panel {
 public:
  static constexpr int kDepth = 64;

  /// Left factor (i, k) is at a[i * row_step + k * depth_step].
  Panel(const double* a, int row_step, int depth_step, double sign, const Dense& B, int depth) {
    for (int k = 0; k < depth; ++k) {
      bool any = false;
      for (int i = 0; i < kTileRows; ++i) {
        const double factor = a[i * row_step + k * depth_step];
        factors_[size_][i] = sign * factor;
        any = any || factor != 0;
      }
      rows_[size_] = B.row(k);
      size_ += any ? 1 : 0;
    }
  }

  void add_to(const Dense& C, int first_column, int end_column) const {
    constexpr int kStep = 2 * kDoubleLanes;
    for (int c = first_column; size_ > 0 && c < end_column; c += kStep) {
      std::array<Doubles, kTileRows> left;
      std::array<Doubles, kTileRows> right;
      for (int i = 0; i < kTileRows; ++i) {
        left[i] = load<Doubles>(C.row(i) + c);
        right[i] = load<Doubles>(C.row(i) + c + kDoubleLanes);
      }
      for (int k = 0; k < size_; ++k) {
        const auto b_left = load<Doubles>(rows_[k] + c);
        const auto b_right = load<Doubles>(rows_[k] + c + kDoubleLanes);
        for (int i = 0; i < kTileRows; ++i) {
          left[i] += factors_[k][i] * b_left;
          right[i] += factors_[k][i] * b_right;
        }
      }
      for (int i = 0; i < kTileRows; ++i) {
        store(left[i], C.row(i) + c);
        store(right[i], C.row(i) + c + kDoubleLanes);
      }
    }
  }

 private:
  std::array<std::array<double, kTileRows>, kDepth> factors_;
  std::array<const double*, kDepth> rows_;
  int size_ = 0;
};

/// Rows r.. of C, a tile of them, gain sign * W' W from the tile that holds their diagonal on.
void add_gram_tile(const Dense& W, int depth, int r, int columns, double sign, const Dense& C) {
  for (int k = 0; k < depth; k += Panel::kDepth) {
    Panel(W.row(k) + r, 1, W.stride(), sign, W.from(k, 0), std::min(Panel::kDepth, depth - k))
        .add_to(C.from(r, 0), r / kTileColumns * kTileColumns, padded_columns(columns));
  }
}

}  // namespace

void Dense::zero(int rows, int columns) const {
  for (int r = 0; r < padded_rows(rows); ++r) {
    std::memset(row(r), 0, padded_columns(columns) * sizeof(double));
  }
}

void add_product(const Dense& A, const Dense& B, ProductShape shape, const Dense& C) {
  for (int r = 0; r < shape.rows; r += kTileRows) {
    for (int k = 0; k < shape.depth; k += Panel::kDepth) {
      Panel(A.row(r) + k, A.stride(), 1, 1, B.from(k, 0), std::min(Panel::kDepth, shape.depth - k))
          .add_to(C.from(r, 0), 0, padded_columns(shape.columns));
    }
  }
}

void add_gram(const Dense& W, int depth, int size, double sign, const Dense& C) {
  for (int r = 0; r < size; r += kTileRows) {
    add_gram_tile(W, depth, r, size, sign, C);
  }
  for (int r = 1; r < size; ++r) {
    for (int c = 0; c < r; ++c) {
      C(r, c) = C(c, r);
    }
  }
}

void transpose(const Dense& from, int rows, int columns, const Dense& to) {
  for (int r = 0; r < padded_rows(rows); r += kTileRows) {
    for (int c = 0; c < columns; ++c) {
      for (int i = 0; i < kTileRows; ++i) {
        to(c, r + i) = from(r + i, c);
      }
    }
  }
}

int eliminate(const Dense& augmented, int size, int columns, double min_pivot) {
  int rank = 0;
  for (int tile = 0; tile < size; tile += kTileRows) {
    add_gram_tile(augmented, tile, tile, columns, -1, augmented);
    for (int r = tile; r < std::min(tile + kTileRows, size); ++r) {
      double* row = augmented.row(r);
      for (int k = tile; k < r; ++k) {
        const double* above = augmented.row(k);
        const double factor = above[r];
        for (int c = r; c < columns; ++c) {
          row[c] -= factor * above[c];
        }
      }
      const bool sound = row[r] > min_pivot;
      const double scale = sound ? 1 / std::sqrt(row[r]) : 0;
      std::memset(row, 0, r * sizeof(double));
      for (int c = r; c < columns; ++c) {
        row[c] *= scale;
      }
      rank += sound ? 1 : 0;
    }
  }
  return rank;
}

}  // namespace keel
