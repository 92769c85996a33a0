#include "vision/exposure.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "base/bits.h"
#include "math/simd.h"

namespace keel {

Exposure judge_exposure(const Pyramid& pyramid) {
  constexpr int kDark_grey = 20;
  constexpr int kSaturated_grey = 242;
  constexpr int kExposureLevel = 3;  // Where a pixel's noise is an eighth.
  constexpr int kEdge_grey = 4;
  constexpr double kLeastEdgeShare = 0.01;
  constexpr double kGoodGradient_grey = 0.075 * 255;
  constexpr double kGoodContrast_grey = 0.18 * 255;

  const Image image = pyramid.level(kExposureLevel);
  std::int64_t sum = 0;
  std::int64_t sum2 = 0;
  int gradient = 0;
  int edges = 0;
  int dark = 0;
  int saturated = 0;
  for (int y = 1; y < image.height; ++y) {
    const std::uint8_t* row = image.row(y);
    const std::uint8_t* above = image.row(y - 1);
    for (int x = 1; x < image.width; ++x) {
      const int grey = row[x];
      const int change = std::abs(grey - row[x - 1]) + std::abs(grey - above[x]);
      sum += grey;
      sum2 += grey * grey;
      gradient += change;
      edges += change > kEdge_grey ? 1 : 0;
      dark += grey < kDark_grey ? 1 : 0;
      saturated += grey > kSaturated_grey ? 1 : 0;
    }
  }
  const double count = (image.width - 1) * (image.height - 1);
  const double mean = static_cast<double>(sum) / count;
  const double contrast = std::sqrt(std::max(static_cast<double>(sum2) / count - mean * mean, 0.0));
  const auto lack = [](double value, double good) { return std::max(1 - value / good, 0.0); };
  const double score = 0.45 * lack(gradient / count, kGoodGradient_grey) + 0.20 * dark / count +
                       0.25 * saturated / count + 0.10 * lack(contrast, kGoodContrast_grey);

  Digest fingerprint;
  const Image whole = pyramid.level(0);
  for (int y = 0; y < whole.height; ++y) {
    fingerprint.add(load<std::uint64_t>(whole.row(y) + y * 37 % (whole.width - 8)));
  }
  return {1 - score, edges < kLeastEdgeShare * count, fingerprint.value()};
}

}  // namespace keel
