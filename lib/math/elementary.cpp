#include "math/elementary.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

#include "base/bits.h"

namespace keel {
namespace {

// The high parts have trailing zero bits, so that small multiples of them are exact.
constexpr double kHalfPiHigh = 0x1.921fb544p+0;
constexpr double kHalfPiLow = 0x1.0b4611a626331p-34;
constexpr double kLn2High = 0x1.62e42feep-1;
constexpr double kLn2Low = 0x1.a39ef35793c76p-33;
constexpr int kExponentBias = 1023;
constexpr unsigned kMantissaBits = 52;

/// 1/k! for k = first, first + step, ...
template <std::size_t Terms>
constexpr std::array<double, Terms> inverse_factorials(int first, int step) {
  std::array<double, Terms> terms{};
  double factorial = 1;
  int k = 1;
  for (std::size_t i = 0; i < Terms; ++i) {
    for (; k <= first + step * static_cast<int>(i); ++k) {
      factorial *= k;
    }
    terms[i] = 1 / factorial;
  }
  return terms;
}

/// 1, 1/3, 1/5, ...: the series of both arctangent and its hyperbolic twin.
template <std::size_t Terms>
constexpr std::array<double, Terms> inverse_odds() {
  std::array<double, Terms> terms{};
  for (std::size_t i = 0; i < Terms; ++i) {
    terms[i] = 1 / static_cast<double>(2 * i + 1);
  }
  return terms;
}

constexpr auto kSinSeries = inverse_factorials<9>(1, 2);
constexpr auto kCosSeries = inverse_factorials<9>(0, 2);
constexpr auto kExpSeries = inverse_factorials<14>(0, 1);
constexpr auto kOddSeries = inverse_odds<11>();

template <std::size_t Terms>
double polynomial(const std::array<double, Terms>& coefficients, double x) {
  double sum = 0;
  for (std::size_t i = Terms; i-- > 0;) {
    sum = sum * x + coefficients[i];
  }
  return sum;
}

/// For t in [0, 1]. Halving the angle twice brings it within the series' reach.
double arctan_of_ratio(double t) {
  t /= 1 + std::sqrt(1 + t * t);
  t /= 1 + std::sqrt(1 + t * t);
  return 4 * t * polynomial(kOddSeries, -t * t);
}

}  // namespace

SinCos sin_cos(double angle_rad) {
  if (!(std::fabs(angle_rad) <= 1e6)) {
    constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
    return {kNan, kNan};
  }
  const double quarters = std::floor(angle_rad * (2 / kPi) + 0.5);
  const double rest = angle_rad - quarters * kHalfPiHigh - quarters * kHalfPiLow;
  const double s = rest * polynomial(kSinSeries, -rest * rest);
  const double c = polynomial(kCosSeries, -rest * rest);
  switch (static_cast<std::uint32_t>(static_cast<std::int32_t>(quarters)) & 3U) {
    case 0:
      return {s, c};
    case 1:
      return {c, -s};
    case 2:
      return {-s, -c};
    default:
      return {-c, s};
  }
}

double arctan2(double y, double x) {
  const double ax = std::fabs(x);
  const double ay = std::fabs(y);
  if (ax == 0 && ay == 0) {
    return 0;
  }
  const double acute = ay <= ax ? arctan_of_ratio(ay / ax) : kPi / 2 - arctan_of_ratio(ax / ay);
  const double angle = x < 0 ? kPi - acute : acute;
  return y < 0 ? -angle : angle;
}

double exponential(double x) {
  if (std::isnan(x)) {
    return x;
  }
  x = std::clamp(x, -700.0, 700.0);
  const double doublings = std::floor(x / kLn2High + 0.5);
  const double rest = x - doublings * kLn2High - doublings * kLn2Low;
  const auto exponent = static_cast<std::uint64_t>(doublings + kExponentBias);
  return polynomial(kExpSeries, rest) * bit_cast<double>(exponent << kMantissaBits);
}

double logarithm(double x) {
  // Splits x into 2^doublings times a mantissa in [sqrt(1/2), sqrt(2)).
  const auto bits = bit_cast<std::int64_t>(x);
  const std::int64_t doublings = (bits - bit_cast<std::int64_t>(0x1.6a09e667f3bcdp-1)) >> 52;
  const auto mantissa = bit_cast<double>(bits - doublings * (std::int64_t{1} << kMantissaBits));
  const double t = (mantissa - 1) / (mantissa + 1);
  const auto k = static_cast<double>(doublings);
  return k * kLn2High + (2 * t * polynomial(kOddSeries, t * t) + k * kLn2Low);
}

double smooth_step(double x, double low, double high) {
  const double t = std::clamp((x - low) / (high - low), 0.0, 1.0);
  return t * t * (3 - 2 * t);
}

}  // namespace keel
