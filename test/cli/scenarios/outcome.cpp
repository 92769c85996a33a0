#include "cli/scenarios/outcome.h"

#include <algorithm>
#include <memory>
#include <stdexcept>

#include "sim/simulator.h"

namespace keel::cli {
namespace {

void require_ok(keel_status status) {
  if (status != KEEL_OK) {
    throw std::runtime_error(keel_status_text(status));
  }
}

keel_status push_reading(keel_estimator* estimator, const Reading& reading) {
  if (const auto* imu = std::get_if<keel_imu>(&reading)) {
    return keel_push_imu(estimator, imu);
  }
  const Scan& scan = std::get<Scan>(reading);
  const keel_scan view{scan.time_ns, scan.sensor, 0, scan.points.data(), scan.points.size()};
  return keel_push_scan(estimator, &view);
}

void drain(keel_estimator* estimator, std::vector<ScenarioOutcome::Moment>& moments) {
  keel_step_result step{};
  for (keel_status s = keel_step(estimator, &step); s != KEEL_IDLE;
       s = keel_step(estimator, &step)) {
    require_ok(s);
    if (step.new_state != 0) {
      ScenarioOutcome::Moment& moment = moments.emplace_back();
      require_ok(keel_get_state(estimator, &moment.state));
      require_ok(keel_get_health(estimator, KEEL_SENSOR_LIDAR, 0, &moment.lidar));
      moment.time_s = sim::time_at(moment.state.time_ns);
    }
  }
}

}  // namespace

const ScenarioOutcome::Moment& ScenarioOutcome::at(double time_s) const {
  const auto found = std::find_if(moments.begin(), moments.end(),
                                  [&](const Moment& moment) { return moment.time_s >= time_s; });
  return moments.at(found - moments.begin());
}

ScenarioOutcome run_scenario(const sim::Scenario& scenario) {
  sim::Simulator simulator(scenario);
  const keel_config config = simulator.config();
  std::size_t bytes = 0;
  require_ok(keel_arena_bytes(&config, &bytes));
  std::vector<char> memory(bytes + KEEL_ARENA_ALIGNMENT);
  void* arena = memory.data();
  std::size_t space = memory.size();
  keel_estimator* estimator = nullptr;
  require_ok(
      keel_init(&config, std::align(KEEL_ARENA_ALIGNMENT, bytes, arena, space), bytes, &estimator));

  ScenarioOutcome outcome;
  while (const std::optional<Reading> reading = simulator.next()) {
    require_ok(push_reading(estimator, *reading));
    drain(estimator, outcome.moments);
  }
  require_ok(keel_flush(estimator));
  drain(estimator, outcome.moments);
  if (outcome.moments.empty()) {
    throw std::runtime_error("the estimator never started");
  }

  BoundClaims claims;
  for (const ScenarioOutcome::Moment& moment : outcome.moments) {
    const keel_state& state = moment.state;
    outcome.pairs.push_back(
        {state.time_ns, state.T_world_imu, simulator.truth_at(state.time_ns).T_world_body});
    claims[state.time_ns] = {state.error_bound_m, state.trust == KEEL_TRUST_LOST};
  }
  outcome.metrics = measure_trajectory(outcome.pairs);
  outcome.bounds = measure_bounds(outcome.pairs, claims);
  return outcome;
}

}  // namespace keel::cli
