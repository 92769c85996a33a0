// The AR-iESKF paper's two trials: a loop through the dark on slipping wheels, and a board.
#include <fmt/format.h>

#include "comparison.h"
#include "sim/ground_scenarios.h"
#include "studies.h"

namespace keel::cli::study {
namespace {

constexpr std::uint64_t kRobustnessSeeds = 10;

Variant robust_layer_off() {
  return {"Robust layer off",
          {"tuning.slip_isolation=0", "tuning.robust_kernels=0", "tuning.adaptive_noise=0"}};
}

/// One variant's runs under one condition, by seed.
struct Tally {
  std::vector<double> end_m;
  std::vector<double> height_m;
  std::size_t poses = 0;
  std::size_t outside_bound = 0;
  std::size_t lost = 0;

  void add(const ScenarioOutcome& outcome) {
    end_m.push_back(outcome.metrics.end_drift_m);
    height_m.push_back(outcome.metrics.height_m.max);
    poses += outcome.moments.size();
    outside_bound += outcome.bounds.exceeded;
    lost += outcome.bounds.lost;
  }

  [[nodiscard]] std::string percent(std::size_t count) const {
    return fmt::format("{:.1f}%", 100.0 * static_cast<double>(count) / static_cast<double>(poses));
  }
};

std::string compare_over_seeds(const std::string& title, sim::Scenario scenario,
                               const std::vector<Variant>& variants) {
  std::vector<Tally> tallies(variants.size());
  for (scenario.seed = 1; scenario.seed <= kRobustnessSeeds; ++scenario.seed) {
    const Recording recording(scenario);
    for (std::size_t i = 0; i < variants.size(); ++i) {
      tallies[i].add(recording.run(config_of(recording.config, variants[i]), {}));
    }
  }
  std::vector<std::vector<std::string>> rows = {
      {title, "Mean end error in m", "Worst", "Height error in m", "Outside the bound", "Lost"}};
  for (std::size_t i = 0; i < variants.size(); ++i) {
    const Tally& tally = tallies[i];
    const ErrorStatistics end_m = statistics_of(tally.end_m);
    rows.push_back({variants[i].name, fmt::format("{:.3f}", end_m.mean),
                    fmt::format("{:.3f}", end_m.max),
                    fmt::format("{:.3f}", statistics_of(tally.height_m).mean),
                    tally.percent(tally.outside_bound), tally.percent(tally.lost)});
  }
  return markdown_table(rows);
}

sim::Scenario loop_slipping(const sim::Interval& during) {
  sim::Scenario scenario = sim::loop();
  scenario.faults = {fmt::format("slip:wheel:{}:{}", during.from_s, during.to_s)};
  return scenario;
}

}  // namespace

std::string dark_loop() {
  constexpr sim::Interval kShortSlip{50.0, 55.0};
  return compare_over_seeds("5 s slipping", loop_slipping(kShortSlip),
                            {{"Defaults", {}},
                             robust_layer_off(),
                             {"`score_scaling=1`", {"tuning.score_scaling=1"}},
                             {"`freeze_weak_biases=1`", {"tuning.freeze_weak_biases=1"}},
                             {"`map_guard=0`", {"tuning.map_guard=0"}}}) +
         compare_over_seeds("20 s slipping", loop_slipping(sim::kLoopDarkness),
                            {{"Defaults", {}}, robust_layer_off()});
}

std::string board_crossing() {
  const std::vector<Variant> variants = {{"Defaults", {}}, robust_layer_off()};
  sim::Scenario without_lidar = sim::board();
  without_lidar.lidar_count = 0;
  return compare_over_seeds("With a LiDAR", sim::board(), variants) +
         compare_over_seeds("IMU and wheels", without_lidar, variants);
}

}  // namespace keel::cli::study
