// A function of time with its first two derivatives, so that a motion written once as a formula
// yields exact IMU readings.
#pragma once

#include <cmath>

namespace keel::cli::sim {

struct Jet {
  double value = 0.0;
  double rate = 0.0;
  double acceleration = 0.0;
};

inline Jet operator+(const Jet& a, const Jet& b) {
  return {a.value + b.value, a.rate + b.rate, a.acceleration + b.acceleration};
}

inline Jet operator+(double a, const Jet& b) { return Jet{a} + b; }

inline Jet operator*(const Jet& a, const Jet& b) {
  return {a.value * b.value, a.rate * b.value + a.value * b.rate,
          a.acceleration * b.value + 2.0 * a.rate * b.rate + a.value * b.acceleration};
}

inline Jet operator*(double a, const Jet& b) { return Jet{a} * b; }

/// The chain rule: `outer` is a function and its derivatives, taken at `inner.value`.
inline Jet chain(const Jet& outer, const Jet& inner) {
  return {outer.value, outer.rate * inner.rate,
          outer.acceleration * inner.rate * inner.rate + outer.rate * inner.acceleration};
}

inline Jet sine(const Jet& a) {
  const double s = std::sin(a.value);
  return chain({s, std::cos(a.value), -s}, a);
}

inline Jet cosine(const Jet& a) {
  const double c = std::cos(a.value);
  return chain({c, -std::sin(a.value), -c}, a);
}

/// From 0 to 1 as `u` goes from 0 to 1, with no jump in rate or acceleration.
inline Jet smooth_step(const Jet& u) {
  if (u.value <= 0.0 || u.value >= 1.0) {
    return {u.value <= 0.0 ? 0.0 : 1.0};
  }
  return u * u * u * (10.0 + u * (-15.0 + 6.0 * u));
}

/// A clock that stands at zero for `rest_s`, then reaches normal speed smoothly over `ramp_s`.
inline Jet after_rest(const Jet& time_s, double rest_s, double ramp_s) {
  const Jet u = (1.0 / ramp_s) * (-rest_s + time_s);
  if (u.value <= 0.0) {
    return {};
  }
  if (u.value >= 1.0) {
    return ramp_s * (-0.5 + u);
  }
  return ramp_s * (u * u * u * u * (2.5 + u * (-3.0 + u)));  // The integral of smooth_step().
}

}  // namespace keel::cli::sim
