#include <fmt/core.h>
#include <gtest/gtest.h>

#include "sim/trial.h"

namespace keel::cli {
namespace {

/// Small, slow cameras keep these tests quick. One pixel spans 2.6 cm at 4 m.
sim::Scenario filmed(const char* name, double duration_s) {
  sim::Scenario scenario = sim::make_scenario(name);
  scenario.duration_s = duration_s;
  scenario.lidar_count = 0;
  scenario.camera_count = 2;
  scenario.camera.width = 256;
  scenario.camera.height = 160;
  scenario.camera.rate_hz = 10.0;
  return scenario;
}

ScenarioOutcome expect_filmed_within(const sim::Scenario& scenario, double ate_m) {
  ScenarioOutcome outcome = run_scenario(scenario);
  EXPECT_LT(outcome.moments.front().time_s, 1.0);
  EXPECT_LT(outcome.metrics.ate_m.rmse, ate_m);
  EXPECT_EQ(outcome.bounds.exceeded, 0U);
  EXPECT_EQ(outcome.bounds.lost, 0U);
  return outcome;
}

constexpr sim::Interval kOutage{3.0, 4.0};

void expect_dropped_and_rejoined(const sim::Scenario& scenario) {
  const ScenarioOutcome outcome = expect_filmed_within(scenario, 0.01);
  EXPECT_EQ(outcome.at(2.8).camera[0].condition, KEEL_CONDITION_OK);
  EXPECT_EQ(outcome.at(3.8).camera[0].condition, KEEL_CONDITION_BLIND);
  EXPECT_EQ(outcome.at(3.8).state.mode, KEEL_MODE_INERTIAL);
  EXPECT_NE(outcome.at(3.8).state.trust, KEEL_TRUST_GOOD);
  EXPECT_EQ(outcome.at(5.5).camera[0].condition, KEEL_CONDITION_OK);
  EXPECT_EQ(outcome.at(5.5).state.mode, KEEL_MODE_FULL);
  EXPECT_EQ(outcome.moments.back().state.jumps, outcome.moments.front().state.jumps);
}

sim::Scenario lit_in_the_outage_by(double light) {
  sim::Scenario scenario = filmed("room", 6.0);
  scenario.light = [light](double time_s) { return kOutage.holds(time_s) ? light : 1.0; };
  return scenario;
}

TEST(Stereo, ARigAtRestDoesNotDrift) {
  sim::Scenario scenario = filmed("room", 8.0);
  scenario.motion = [walk = scenario.motion](const sim::Jet& /*time_s*/) { return walk({}); };
  const ScenarioOutcome outcome = expect_filmed_within(scenario, 0.003);
  EXPECT_LT(outcome.metrics.end_drift_m, 0.005);
}

TEST(Stereo, AStartInMotionAndTiltedIsTrackedToACentimetre) {
  sim::Scenario scenario = filmed("moving", 4.0);
  for (scenario.seed = 1; scenario.seed <= 3; ++scenario.seed) {
    SCOPED_TRACE(scenario.seed);
    expect_filmed_within(scenario, 0.01);
  }
}

TEST(Stereo, DarknessDropsTheCameraAndItRejoins) {
  expect_dropped_and_rejoined(lit_in_the_outage_by(0.01));
}

TEST(Stereo, GlareDropsTheCameraAndItRejoins) {
  expect_dropped_and_rejoined(lit_in_the_outage_by(50.0));
}

TEST(Stereo, FrozenFramesDropTheCameraAndItRejoins) {
  sim::Scenario scenario = filmed("room", 6.0);
  scenario.faults = {fmt::format("freeze:camera:{}:{}", kOutage.from_s, kOutage.to_s)};
  expect_dropped_and_rejoined(scenario);
}

TEST(Stereo, ATimeOffsetOfTenMillisecondsEitherWayIsEstimated) {
  sim::Scenario scenario = filmed("room", 6.0);
  for (const double offset_s : {-0.01, 0.01}) {
    scenario.camera.time_offset_s = offset_s;
    const ScenarioOutcome outcome = expect_filmed_within(scenario, 0.01);
    EXPECT_NEAR(outcome.moments.back().state.camera_time_offset_s, offset_s, 0.001);
  }
}

TEST(Stereo, AnEquidistantLensOf140DegreesIsTrackedToACentimetre) {
  sim::Scenario scenario = filmed("room", 6.0);
  scenario.camera.projection = sim::Projection::kEquidistant;
  scenario.camera.focal_widths = 0.4;
  scenario.camera.distortion = {0.02, -0.01, 0.004, -0.001};
  expect_filmed_within(scenario, 0.01);
}

TEST(Stereo, TheLeftCameraCarriesOnWhenTheRightOneDies) {
  sim::Scenario scenario = filmed("room", 8.0);
  scenario.faults = {"die:cam1:3:end"};
  const ScenarioOutcome outcome = expect_filmed_within(scenario, 0.01);
  EXPECT_EQ(outcome.at(2.8).camera[1].condition, KEEL_CONDITION_OK);
  EXPECT_EQ(outcome.at(7.0).camera[0].condition, KEEL_CONDITION_OK);
  EXPECT_EQ(outcome.at(7.0).camera[1].condition, KEEL_CONDITION_SILENT);
}

TEST(Stereo, InABareTunnelCamerasAndALidarAreNoWorseThanEitherAlone) {
  sim::Scenario scenario = filmed("tunnel", 5.0);
  scenario.motion = [drive = scenario.motion](const sim::Jet& t) { return drive(12.0 + t); };
  const double cameras_m = run_scenario(scenario).metrics.ate_m.rmse;
  scenario.lidar_count = 1;
  const double together_m = expect_filmed_within(scenario, 0.01).metrics.ate_m.rmse;
  scenario.camera_count = 0;
  EXPECT_LE(together_m, cameras_m);
  EXPECT_LE(together_m, run_scenario(scenario).metrics.ate_m.rmse);
}

TEST(Stereo, WithALidarItIsLevelWithThatAloneAndBetterThanTheCameras) {
  sim::Scenario scenario = filmed("room", 6.0);
  const auto total_ate_m = [&](std::uint32_t lidars, std::uint32_t cameras) {
    scenario.lidar_count = lidars;
    scenario.camera_count = cameras;
    double total_m = 0.0;
    for (scenario.seed = 1; scenario.seed <= 2; ++scenario.seed) {
      total_m += expect_filmed_within(scenario, 0.02).metrics.ate_m.rmse;
    }
    return total_m;
  };
  const double together_m = total_ate_m(1, 2);
  // A LiDAR that holds every direction outranks the cameras, whose poses lie between its own.
  EXPECT_LE(together_m, 1.1 * total_ate_m(1, 0));
  EXPECT_LE(together_m, total_ate_m(0, 2));
}

TEST(Stereo, ThingsThatMoveThroughHalfTheViewDoNotDragIt) {
  sim::Scenario scenario = filmed("crowd", 6.0);
  scenario.lidar_count = 1;
  expect_filmed_within(scenario, 0.005);
}

}  // namespace
}  // namespace keel::cli
