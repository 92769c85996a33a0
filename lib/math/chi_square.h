#pragma once

#include <cmath>

namespace keel {

/// A probability, as the standard normal's quantile at it.
struct Confidence {
  double normal_quantile;
};
constexpr Confidence kConfidence80{0.8416212335729143};
constexpr Confidence kConfidence95{1.6448536269514722};
constexpr Confidence kConfidence99{2.3263478740408408};
constexpr Confidence kConfidence999{3.090232306167813};

/// The chi-square quantile by Wilson and Hilferty's cube. At these confidences it is within 3.1%
/// for one degree of freedom and within 1% from seven on.
inline double chi_square_quantile(int degrees, Confidence confidence) {
  const double variance = 2.0 / (9.0 * degrees);
  const double root = 1 - variance + confidence.normal_quantile * std::sqrt(variance);
  return degrees * root * root * root;
}

}  // namespace keel
