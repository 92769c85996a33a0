// The UAF-LIVO paper's comparisons, for one camera and a LiDAR in a simulated tunnel.
#include <fmt/format.h>

#include <array>
#include <numeric>

#include "comparison.h"
#include "sim/parts.h"
#include "studies.h"

namespace keel::cli::study {
namespace {

constexpr std::uint64_t kDepthSeeds = 3;

sim::Scenario filmed_tunnel(double duration_s) {
  sim::Scenario scenario = sim::make_scenario("tunnel");
  scenario.duration_s = duration_s;
  scenario.camera_count = 1;
  scenario.camera.width = 256;
  scenario.camera.height = 160;
  return scenario;
}

sim::Scenario tunnel_from_rest() {
  constexpr double kPastTheRoomM = 18.0;
  sim::Scenario scenario = filmed_tunnel(10.0);
  scenario.motion = [drive = scenario.motion](const sim::Jet& t) {
    sim::MovingPlacement pose = drive(t);
    pose.position_m[0] = kPastTheRoomM + pose.position_m[0];
    return pose;
  };
  return scenario;
}

sim::Scenario tunnel_with_figures() {
  sim::Scenario scenario = tunnel_from_rest();
  for (int i = 0; i < 4; ++i) {
    const double side = i % 2 == 0 ? 1.0 : -1.0;
    sim::Solid figure = sim::cylinder(0.5, 1.8, {-4.0 + 3.0 * i, 0.95 * side, 0.9});
    figure.swing_m = {1.5 * side, 0.0, 0.0};
    figure.swing_period_s = 7.0 + i;
    scenario.solids.push_back(figure);
  }
  return scenario;
}

sim::Scenario tunnel_in_motion() {
  constexpr double kEntryS = 12.0;
  sim::Scenario scenario = filmed_tunnel(5.0);
  scenario.motion = [drive = scenario.motion](const sim::Jet& t) { return drive(kEntryS + t); };
  return scenario;
}

/// One variant, over the seeds.
struct DepthTally {
  std::vector<double> ate_m;
  std::array<double, 3> tracks{};
  double rejected = 0.0;
  double outside = 0.0;
  double poses = 0.0;

  void add(const ScenarioOutcome& outcome) {
    ate_m.push_back(outcome.metrics.ate_m.rmse);
    outside += static_cast<double>(outcome.bounds.exceeded);
    poses += static_cast<double>(outcome.moments.size());
    for (const ScenarioOutcome::Moment& moment : outcome.moments) {
      if (moment.lidar.last_fused_ns == moment.state.time_ns) {
        continue;  // A scan's moment repeats the last frame's counts.
      }
      const keel_health& camera = moment.camera[0];
      for (std::size_t type = 0; type < tracks.size(); ++type) {
        tracks.at(type) += camera.tracks_by_depth[type];
        rejected += camera.rejected_by_depth[type];
      }
    }
  }

  [[nodiscard]] std::vector<std::string> row(const std::string& name) const {
    const double all = std::accumulate(tracks.begin(), tracks.end(), 0.0);
    const auto share = [all](double count) { return fmt::format("{:.0f}%", 100.0 * count / all); };
    return {name,
            fmt::format("{:.1f}", 1e3 * statistics_of(ate_m).mean),
            fmt::format("{:.1f}", 1e3 * statistics_of(ate_m).max),
            share(tracks[0]),
            share(tracks[1]),
            share(tracks[2]),
            share(rejected),
            fmt::format("{:.1f}%", 100.0 * outside / poses)};
  }
};

std::string depth_table(const std::string& title, sim::Scenario scenario) {
  const std::vector<Variant> variants = {{"Defaults", {}},
                                         {"`depth_covariance=0`", {"tuning.depth_covariance=0"}},
                                         {"`depth_rejection=0`", {"tuning.depth_rejection=0"}},
                                         {"`lidar_depth=0`", {"tuning.lidar_depth=0"}}};
  std::vector<DepthTally> tallies(variants.size());
  for (scenario.seed = 1; scenario.seed <= kDepthSeeds; ++scenario.seed) {
    const Recording recording(scenario);
    for (std::size_t i = 0; i < variants.size(); ++i) {
      tallies[i].add(recording.run(config_of(recording.config, variants[i]), {}));
    }
  }
  std::vector<std::vector<std::string>> rows = {{title, "Mean ATE in mm", "Worst", "Type 1",
                                                 "Type 2", "Type 3", "Rejected",
                                                 "Outside the bound"}};
  for (std::size_t i = 0; i < variants.size(); ++i) {
    rows.push_back(tallies[i].row(variants[i].name));
  }
  return markdown_table(rows);
}

}  // namespace

std::string lidar_depth() {
  return depth_table("Empty", tunnel_from_rest()) +
         depth_table("Moving figures", tunnel_with_figures()) +
         depth_table("Empty, started at 2.3 m/s", tunnel_in_motion());
}

}  // namespace keel::cli::study
