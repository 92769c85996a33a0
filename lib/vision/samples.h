// The 64 grey values of a patch, and the sums over them.
#pragma once

#include <array>
#include <cmath>

#include "math/simd.h"

namespace keel {

constexpr int kPatchSide = 8;
constexpr int kPatchSamples = kPatchSide * kPatchSide;
using Samples = std::array<float, kPatchSamples>;

constexpr Samples kUnitSamples = [] {
  Samples ones{};
  for (float& one : ones) {
    one = 1;
  }
  return ones;
}();

inline float dot(const Samples& a, const Samples& b) {
  std::array<float, kPartialSums> partial;
  for (std::size_t part = 0; part < kPartialSums; part += kFloatLanes) {
    Floats sum{};
    for (std::size_t i = part; i < a.size(); i += kPartialSums) {
      sum += load<Floats>(&a[i]) * load<Floats>(&b[i]);
    }
    store(sum, &partial[part]);
  }
  const Float4 folded = load<Float4>(partial.data()) + load<Float4>(&partial[4]);
  return (folded[0] + folded[2]) + (folded[1] + folded[3]);
}

/// to += factor * from
inline void add_scaled(const Samples& from, float factor, Samples& to) {
  for (std::size_t i = 0; i < to.size(); i += kFloatLanes) {
    store(load<Floats>(&to[i]) + factor * load<Floats>(&from[i]), &to[i]);
  }
}

/// Takes out the mean, and returns the energy that is left.
inline float remove_mean(Samples& samples) {
  add_scaled(kUnitSamples, -dot(samples, kUnitSamples) / kPatchSamples, samples);
  return dot(samples, samples);
}

/// Takes out of `slope` whatever a change of offset or gain could explain. `grey` has zero mean.
/// Residuals then need no correction for either: they only scale with the gain.
inline void remove_lighting(const Samples& grey, float grey_energy, Samples& slope) {
  remove_mean(slope);
  add_scaled(grey, -dot(slope, grey) / grey_energy, slope);
}

/// How a patch that was seen compares with its reference.
struct Likeness {
  float gain = 0;
  float correlation = 0;
  float rms_grey = 0;  ///< Of what gain and offset leave unexplained.
};

/// `reference` has zero mean. `seen` is given zero mean too.
inline Likeness compare(const Samples& reference, float reference_energy, Samples& seen) {
  constexpr float kLeastEnergy = 1e-3F;
  const float energy = remove_mean(seen) + kLeastEnergy;
  const float shared = dot(seen, reference);
  const float gain = shared / reference_energy;
  return {gain, shared / std::sqrt(energy * reference_energy),
          std::sqrt(std::fabs(energy - gain * shared) / kPatchSamples)};
}

}  // namespace keel
