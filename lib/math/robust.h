#pragma once

#include <cstdint>

namespace keel {

enum class Kernel : std::uint8_t { kNone, kHuber, kCauchy };

constexpr float kHuberWidth = 1.345F;  // 95% efficient on Gaussian noise
constexpr float kCauchyWidth = 2.0F;

/// The weight of a residual of `sigmas` >= 0 standard deviations. For scalars and vectors alike.
template <typename T>
T robust_weight(Kernel kernel, T sigmas) {
  const T one = T{} + 1.0F;
  if (kernel == Kernel::kHuber) {
    const T width = one * kHuberWidth;
    return width / (sigmas > width ? sigmas : width);
  }
  if (kernel == Kernel::kCauchy) {
    return one / (one + sigmas * sigmas * (1 / (kCauchyWidth * kCauchyWidth)));
  }
  return one;
}

}  // namespace keel
