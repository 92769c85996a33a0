// Runs a scenario through the C API, in memory.
#pragma once

#include <vector>

#include "eval/bounds.h"
#include "eval/metrics.h"
#include "sim/scenario.h"

namespace keel::cli {

struct ScenarioOutcome {
  struct Moment {
    double time_s;
    keel_state state;
    keel_health lidar;
  };

  std::vector<Moment> moments;
  std::vector<PosePair> pairs;  ///< One for each moment.
  TrajectoryMetrics metrics;
  BoundMetrics bounds;

  /// The first moment from `time_s` on.
  [[nodiscard]] const Moment& at(double time_s) const;
};

/// Throws if the library refuses a call, or publishes nothing.
[[nodiscard]] ScenarioOutcome run_scenario(const sim::Scenario& scenario);

}  // namespace keel::cli
