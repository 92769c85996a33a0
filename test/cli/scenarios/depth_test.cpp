// One camera, with a LiDAR and without.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "sim/simulator.h"
#include "sim/trial.h"

namespace keel::cli {
namespace {

sim::Scenario with_one_small_camera(const char* name, double duration_s) {
  sim::Scenario scenario = sim::make_scenario(name);
  scenario.duration_s = duration_s;
  scenario.camera_count = 1;
  scenario.camera.width = 256;
  scenario.camera.height = 160;
  scenario.camera.rate_hz = 10.0;
  return scenario;
}

double ate_without_the_camera_m(sim::Scenario scenario) {
  scenario.camera_count = 0;
  return run_scenario(scenario).metrics.ate_m.rmse;
}

double honest_ate_m(const ScenarioOutcome& outcome) {
  EXPECT_EQ(outcome.bounds.exceeded, 0U);
  EXPECT_EQ(outcome.bounds.lost, 0U);
  fmt::print("ATE {:.4f} m\n", outcome.metrics.ate_m.rmse);
  return outcome.metrics.ate_m.rmse;
}

TEST(OneCamera, CarriesALidarFromRestAlongABareTunnel) {
  sim::Scenario scenario = with_one_small_camera("tunnel", 10.0);
  scenario.motion = [drive = scenario.motion](const sim::Jet& t) {
    sim::MovingPlacement pose = drive(t);
    pose.position_m[0] = 18.0 + pose.position_m[0];  // Both rooms are out of the LiDAR's range.
    return pose;
  };
  const double together_m = honest_ate_m(run_scenario(scenario));
  const double alone_m = ate_without_the_camera_m(scenario);
  fmt::print("The LiDAR alone: {:.4f} m\n", alone_m);
  EXPECT_LT(together_m, 0.01);
  EXPECT_LT(together_m, alone_m / 3.0);
}

TEST(OneCamera, TracksFromRestWithNoLidar) {
  sim::Scenario scenario = with_one_small_camera("room", 8.0);
  scenario.lidar_count = 0;
  const ScenarioOutcome outcome = run_scenario(scenario);
  EXPECT_LT(outcome.moments.front().time_s, 1.5);
  EXPECT_LT(honest_ate_m(outcome), 0.05);
  EXPECT_EQ(outcome.moments.back().camera[0].condition, KEEL_CONDITION_OK);
}

/// Turned by 3 degrees and shifted by 0.1 m, about and along each axis.
keel_pose miscalibrated(sim::Scenario scenario) {
  sim::Placement& camera = scenario.camera.in_imu[0];
  for (std::size_t axis = 0; axis < 3; ++axis) {
    camera.position_m.at(axis) += 0.1;
    camera.roll_pitch_yaw_rad.at(axis) += 3.0 * sim::kHalfTurnRad / 180.0;
  }
  return sim::Simulator(scenario).config().camera[0].T_imu_camera;
}

TEST(OneCamera, WithAWrongExtrinsicItDisagreesAndDoesTheLidarNoHarm) {
  const sim::Scenario scenario = with_one_small_camera("room", 8.0);
  const Recording recording(scenario);
  keel_config config = recording.config;
  config.camera[0].T_imu_camera = miscalibrated(scenario);
  const ScenarioOutcome outcome = recording.run(config, {});
  const double alone_m = ate_without_the_camera_m(scenario);
  fmt::print("The LiDAR alone: {:.4f} m\n", alone_m);
  EXPECT_LT(honest_ate_m(outcome), std::max(1.1 * alone_m, alone_m + 0.001));
  for (const double time_s : {5.0, 6.0, 7.0}) {
    EXPECT_EQ(outcome.at(time_s).camera[0].condition, KEEL_CONDITION_DISAGREES) << time_s;
  }
}

TEST(OneCamera, StartsInMotionInABareTunnel) {
  sim::Scenario scenario = with_one_small_camera("tunnel", 8.0);
  scenario.motion = [drive = scenario.motion](const sim::Jet& t) { return drive(12.0 + t); };
  const double together_m = honest_ate_m(run_scenario(scenario));
  const double alone_m = ate_without_the_camera_m(scenario);
  fmt::print("The LiDAR alone: {:.4f} m\n", alone_m);
  EXPECT_LT(together_m, 0.02)
      << "0.1% of the way, without the start at rest that teaches the biases";
  EXPECT_LT(together_m, alone_m / 3.0);
}

}  // namespace
}  // namespace keel::cli
