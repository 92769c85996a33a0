// Bounded inflation of a batch's measurement noise (RDIC-MSCKF, eq. 30-36).
#pragma once

#include <array>
#include <cmath>

#include "base/span.h"

namespace keel {

/// One block's innovation statistic r' (B + a I)^-1 r as a function of the factor `a` on its unit
/// noise, where B = H P H'. It holds B in the tridiagonal form that Lanczos' method builds from r,
/// which gives the same values as B's eigendecomposition for a few products with B.
class ModalBlock {
 public:
  static constexpr int kMaxModes = 24;
  static constexpr int kMaxRows = 128;
  using Vector = std::array<double, kMaxRows>;

  ModalBlock() = default;

  /// `apply(in, out)` sets out = B in, over `rows` elements.
  template <typename Apply>
  ModalBlock(const Vector& residual, int rows, int degrees, Apply&& apply);

  int degrees() const { return degrees_; }

  /// Chi-square with degrees() when the noise is `inflation` >= 1 times the stated one.
  double statistic(double inflation) const;

 private:
  std::array<double, kMaxModes> diagonal_{};
  std::array<double, kMaxModes> coupling2_{};  ///< Squared. Element 0 is the residual's energy.
  int modes_ = 0;
  int degrees_ = 0;
};

struct InflationLimits {
  double max = 4;
  int min_blocks = 6;
};

/// Smallest factor in [1, limits.max] on the measurement variance that brings the batch's 80%
/// innovation quantile down to its chi-square reference, to within 1e-3.
/// `blocks` must include gated-out features: the survivors alone always look consistent.
/// `scratch` has room for one value a block.
[[nodiscard]] double minimum_inflation(Span<const ModalBlock> blocks, const InflationLimits& limits,
                                       Span<double> scratch);

template <typename Apply>
ModalBlock::ModalBlock(const Vector& residual, int rows, int degrees, Apply&& apply)
    : degrees_(degrees) {
  // `unexplained` is the squared residual of conjugate gradients on (B + I) x = r, which bounds
  // what further modes could add to the statistic at any inflation.
  constexpr double kTolerance = 1e-4;
  Vector next = residual;
  Vector current{};
  Vector previous{};
  double unexplained = 1;
  double pivot = 1;
  while (modes_ < kMaxModes && modes_ < degrees) {
    double length2 = 0;
    for (int i = 0; i < rows; ++i) {
      length2 += next[i] * next[i];
    }
    unexplained *= length2 / (pivot * pivot);
    if (!(unexplained > kTolerance) && modes_ > 0) {
      break;
    }
    const double length = std::sqrt(length2);
    const double scale = length > 0 ? 1 / length : 0;
    for (int i = 0; i < rows; ++i) {
      previous[i] = current[i];
      current[i] = next[i] * scale;
    }
    apply(current, next);
    double diagonal = 0;
    for (int i = 0; i < rows; ++i) {
      diagonal += current[i] * next[i];
    }
    for (int i = 0; i < rows; ++i) {
      next[i] -= diagonal * current[i] + length * previous[i];
    }
    pivot = diagonal + 1 - (modes_ > 0 ? length2 / pivot : 0);
    diagonal_[modes_] = diagonal;
    coupling2_[modes_++] = length2;
  }
}

}  // namespace keel
