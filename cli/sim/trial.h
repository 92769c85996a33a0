// Runs simulated readings through the C API, in memory, for tests and studies.
#pragma once

#include <cstddef>
#include <vector>

#include "eval/bounds.h"
#include "eval/metrics.h"
#include "formats/source.h"
#include "sim/scenario.h"

namespace keel::cli {

struct ScenarioOutcome {
  struct Moment {
    double time_s;
    keel_state state;
    keel_health imu;
    keel_health lidar;  ///< The health of a sensor that the rig lacks is all zero.
    std::array<keel_health, KEEL_MAX_CAMERAS> camera;
    keel_health wheel;
  };

  std::vector<Moment> moments;
  std::vector<PosePair> pairs;  ///< One for each moment.
  TrajectoryMetrics metrics;
  BoundMetrics bounds;

  /// The first moment from `time_s` on.
  [[nodiscard]] const Moment& at(double time_s) const;
};

/// One estimator, and all that it has published. Throws if the library refuses a call.
class Trial {
 public:
  explicit Trial(const keel_config& config);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  Trial(Trial&&) = delete;
  Trial& operator=(Trial&&) = delete;
  ~Trial() = default;

  /// Pushes a reading and fuses all that can be fused.
  void push(const Reading& reading);

  /// The same for a reading that the library may refuse.
  keel_status offer(const Reading& reading);

  /// Hands over what has been published so far, and forgets it: for runs too long to keep.
  [[nodiscard]] std::vector<ScenarioOutcome::Moment> take_moments();

  /// What would be published if only these readings were still to come. Changes nothing.
  [[nodiscard]] std::vector<ScenarioOutcome::Moment> foresee(const std::vector<keel_imu>& readings);

  /// Ends the run and scores it against `motion`. Throws if nothing was published.
  [[nodiscard]] ScenarioOutcome finish(const sim::Motion& motion);

 private:
  void drain(std::vector<ScenarioOutcome::Moment>& moments);

  keel_config config_;
  std::vector<std::byte> memory_;
  keel_estimator* estimator_ = nullptr;
  std::vector<ScenarioOutcome::Moment> moments_;
};

/// Throws if the library refuses a reading of a scenario without faults.
[[nodiscard]] ScenarioOutcome run_scenario(const sim::Scenario& scenario);

/// A scenario, simulated once to be run many times.
struct Recording {
  explicit Recording(const sim::Scenario& scenario);

  /// Runs the readings, with more faults, as run_scenario() does.
  [[nodiscard]] ScenarioOutcome run(const keel_config& settings,
                                    const std::vector<std::string>& faults) const;

  keel_config config{};
  sim::Motion motion;
  std::uint64_t seed;
  std::vector<Reading> readings;
};

}  // namespace keel::cli
