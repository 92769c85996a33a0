// How far to believe a tracked feature (RDIC-MSCKF, eq. 3-20).
#pragma once

#include <array>

#include "base/span.h"
#include "math/types.h"

namespace keel {

enum Symptom { kResidual, kImbalance, kEpipolar, kForwardBackward, kDisparityJump, kSymptoms };

/// Grey levels for the first two, pixels for the rest. Negative where it was not measured.
using Symptoms = std::array<double, kSymptoms>;
constexpr Symptoms kNoSymptoms{-1, -1, -1, -1, -1};

/// The median and robust spread of each symptom over one frame.
class RiskScale {
 public:
  /// `scratch` has room for one value a feature.
  RiskScale(Span<const Symptoms> features, Span<double> scratch);

  /// From 1 down to 0 as a feature stands out from its frame. Old tracks are forgiven more.
  double quality(const Symptoms& symptoms, int age_frames) const;

 private:
  Symptoms median_{};
  Symptoms spread_{};
};

/// The factor on a feature's sigma.
inline double risk_multiplier(double quality) { return 1 + 4 * (1 - quality); }

/// The lesser eigenvalue of a patch's information. The frame's median is the reference below.
double weakest_information(const Mat2& information);

/// What a patch's weak directions add to its covariance, in units of the base variance. Positive
/// semidefinite: a rich patch earns nothing.
Mat2 directional_penalty(const Mat2& information, double reference);

}  // namespace keel
