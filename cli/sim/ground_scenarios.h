// The scenarios of a robot on wheels. docs/simulator.md describes them.
#pragma once

#include "sim/scenario.h"

namespace keel::cli::sim {

/// From here on `parked` stands still, and `creep` creeps.
constexpr double kParkedFromS = 8.0;

/// While `loop` is in the middle 20 m of its bare corridor.
constexpr Interval kLoopDarkness{42.0, 62.0};

[[nodiscard]] Scenario aisle();
[[nodiscard]] Scenario board();
[[nodiscard]] Scenario parked();
[[nodiscard]] Scenario creep();
[[nodiscard]] Scenario loop();

}  // namespace keel::cli::sim
