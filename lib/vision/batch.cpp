#include "vision/batch.h"

#include <cmath>

#include "math/chi_square.h"

namespace keel {

double Batch::admit(const ModalBlock& block, const SensorPolicy& policy) {
  constexpr double kGateRelaxation = 1.3;
  blocks_.push_back(block);
  ++totals.offered;
  const double chi_square = block.statistic(policy.variance_scale);
  if (chi_square > kGateRelaxation * chi_square_quantile(block.degrees(), kConfidence95)) {
    return 0;
  }
  ++totals.used;
  totals.degrees += block.degrees();
  totals.chi_square += chi_square;
  const auto sigmas = static_cast<float>(std::sqrt(chi_square / block.degrees()));
  return robust_weight(policy.kernel, sigmas) / policy.variance_scale;
}

double Batch::inflation() { return inflate_ ? minimum_inflation(blocks_.span(), {}, scratch_) : 1; }

}  // namespace keel
