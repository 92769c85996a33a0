// Elementary functions built from exactly rounded operations, because libm's differ between
// processors in the last bit. Each is accurate to a few units in the last place.
#pragma once

namespace keel {

constexpr double kPi = 3.14159265358979323846;
constexpr double kRadiansPerDegree = kPi / 180;

struct SinCos {
  double sin;
  double cos;
};

/// Accurate for |angle| up to 1e6. Beyond that, or for NaN, it answers NaN.
SinCos sin_cos(double angle_rad);

/// In [-pi, pi]; 0 at the origin.
double arctan2(double y, double x);

/// Saturates for |x| over 700.
double exponential(double x);

/// `x` must be positive, finite and normal.
double logarithm(double x);

/// Rises smoothly from 0 at `low` to 1 at `high`.
double smooth_step(double x, double low, double high);

}  // namespace keel
