// What scenarios are written with.
#pragma once

#include "sim/scenario.h"

namespace keel::cli::sim {

constexpr double kQuarterTurnRad = kHalfTurnRad / 2.0;

inline Solid box(const Triple& size_m, const Triple& centre_m,
                 const Triple& roll_pitch_yaw_rad = {}) {
  return {Shape::kBox, size_m, {centre_m, roll_pitch_yaw_rad}};
}

inline Solid cylinder(double diameter_m, double length_m, const Triple& centre_m,
                      const Triple& roll_pitch_yaw_rad = {}) {
  return {Shape::kCylinder, {diameter_m, diameter_m, length_m}, {centre_m, roll_pitch_yaw_rad}};
}

inline Jet wave(double amplitude, double period_s, const Jet& time_s, double phase_rad = 0.0) {
  return amplitude * sine(phase_rad + (2.0 * kHalfTurnRad / period_s) * time_s);
}

}  // namespace keel::cli::sim
