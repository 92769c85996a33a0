#include "vision/batch.h"

#include <algorithm>
#include <cmath>

#include "math/chi_square.h"

namespace keel {

void Batch::observe_typical(double chi_square_per_degree) {
  constexpr double kFastestRise = 1.03;
  constexpr double kFastestFall = 0.85;
  constexpr double kLeastTypical = 1e-3;
  typical_ =
      std::max(std::clamp(chi_square_per_degree, kFastestFall * typical_, kFastestRise * typical_),
               kLeastTypical);
}

double Batch::admit(const ModalBlock& block, const SensorPolicy& policy, bool eligible) {
  constexpr double kGateRelaxation = 1.3;
  blocks_.push_back(block);
  ++totals.offered;
  const double chi_square = block.statistic(policy.variance_scale);
  constexpr double kTypicalMargin = 4;  // Tracking errors have long tails.
  const double tightness =
      policy.settling ? 1 : std::min(kTypicalMargin * typical_ / policy.variance_scale, 1.0);
  if (!eligible || chi_square > tightness * kGateRelaxation *
                                    chi_square_quantile(block.degrees(), kConfidence95)) {
    return 0;
  }
  ++totals.used;
  totals.degrees += block.degrees();
  totals.chi_square += chi_square;
  const auto sigmas = static_cast<float>(std::sqrt(chi_square / tightness / block.degrees()));
  return robust_weight(policy.kernel, sigmas) / policy.variance_scale;
}

double Batch::inflation(const SensorPolicy& policy) {
  InflationLimits limits;
  limits.max *= policy.variance_scale;
  const double needed = inflate_ ? minimum_inflation(blocks_.span(), limits, scratch_) : 1;
  return std::max(needed / policy.variance_scale, 1.0);
}

Outcome Batch::update(int rows, const SensorPolicy& policy, Filter& filter) {
  if (rows == 0) {
    return Outcome::kPrimed;
  }
  if (!filter.solve(rows, inflation(policy))) {
    return Outcome::kUnsound;
  }
  // Features that agree with each other may still all be on something that moves.
  constexpr double kLargestVelocityNis = 12;
  if (filter.correction_nis(kVelocity) > kLargestVelocityNis) {
    return Outcome::kDisagrees;
  }
  filter.commit(rows);
  return Outcome::kFused;
}

}  // namespace keel
