#include "filter/inflation.h"

#include "base/select.h"
#include "math/chi_square.h"

namespace keel {

double ModalBlock::statistic(double inflation) const {
  constexpr double kAbsurd = 1e12;
  double tail = 0;
  for (int i = modes_ - 1; i >= 0; --i) {
    tail = coupling2_[i] / (diagonal_[i] + inflation - tail);
  }
  return tail >= 0 && tail < kAbsurd ? tail : kAbsurd;
}

double minimum_inflation(Span<const ModalBlock> blocks, const InflationLimits& limits,
                         Span<double> scratch) {
  constexpr double kBatchQuantile = 0.8;
  constexpr double kTolerance = 1e-3;
  constexpr int kMaxBisections = 16;
  if (blocks.empty() || static_cast<int>(blocks.size()) < limits.min_blocks) {
    return 1;
  }
  const Span<double> values = scratch.first(blocks.size());
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    values[i] = blocks[i].degrees();
  }
  const double degrees = quantile(values, 0.5);
  const double reference = chi_square_quantile(static_cast<int>(degrees), kConfidence80) / degrees;
  const auto consistent = [&](double inflation) {
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      values[i] = blocks[i].statistic(inflation) / blocks[i].degrees();
    }
    return quantile(values, kBatchQuantile) <= reference;
  };

  double low = 1;
  double high = consistent(low) ? low : limits.max;
  for (int i = 0; i < kMaxBisections && high - low > kTolerance; ++i) {
    const double middle = (low + high) / 2;
    (consistent(middle) ? high : low) = middle;
  }
  return high;
}

}  // namespace keel
