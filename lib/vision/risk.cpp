#include "vision/risk.h"

#include <algorithm>
#include <cmath>

#include "base/select.h"
#include "math/elementary.h"
#include "math/symmetric.h"

namespace keel {
namespace {

constexpr Symptoms kSymptomFloors{1, 0.5, 0.5, 0.5, 1};
constexpr Symptoms kSymptomWeights{1, 0.5, 1, 0.75, 0.5};
constexpr double kSigmasPerMedianDeviation = 1.4826;

}  // namespace

RiskScale::RiskScale(Span<const Symptoms> features, Span<double> scratch)
    : spread_(kSymptomFloors) {
  for (int kind = 0; kind < kSymptoms; ++kind) {
    std::size_t count = 0;
    for (const Symptoms& symptoms : features) {
      if (symptoms[kind] >= 0) {
        scratch[count++] = symptoms[kind];
      }
    }
    // Only suspects get the forward-backward check, so their median would excuse them all.
    if (count == 0 || kind == kForwardBackward) {
      continue;
    }
    const Span<double> values = scratch.first(count);
    median_[kind] = quantile(values, 0.5);
    for (double& value : values) {
      value = std::fabs(value - median_[kind]);
    }
    spread_[kind] = std::max(spread_[kind], kSigmasPerMedianDeviation * quantile(values, 0.5));
  }
}

double RiskScale::quality(const Symptoms& symptoms, int age_frames) const {
  constexpr double kAgeTolerance = 0.25;
  double energy = 0;
  for (int kind = 0; kind < kSymptoms; ++kind) {
    energy += kSymptomWeights[kind] *
              square(std::max(symptoms[kind] - median_[kind], 0.0) / spread_[kind]);
  }
  return exponential(-energy / (1 + kAgeTolerance * logarithm(1 + age_frames)));
}

double weakest_information(const Mat2& information) {
  const double half_gap = (information(0, 0) - information(1, 1)) / 2;
  return information.trace() / 2 - std::sqrt(square(half_gap) + square(information(0, 1)));
}

Mat2 directional_penalty(const Mat2& information, double reference) {
  // The paper gives no gains. With 2, the variance at first grows as the information falls.
  constexpr double kPenaltyGain = 2;
  constexpr double kMostWeakPenalty = 25;
  constexpr double kMostStrongPenalty = 6;
  const Spectrum<2> axes = spectrum_of<2>(information);
  const auto extra = [&](int axis, double most) {
    const double shortfall = std::sqrt(reference / std::max(axes.values(axis), 1e-9)) - 1;
    return std::clamp(kPenaltyGain * shortfall, 0.0, most - 1);
  };
  return axes.vectors *
         Vec2(extra(0, kMostWeakPenalty), extra(1, kMostStrongPenalty)).asDiagonal() *
         axes.vectors.transpose();
}

}  // namespace keel
