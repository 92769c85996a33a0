#include <gtest/gtest.h>

#include "cli/scenarios/outcome.h"

namespace keel::cli {
namespace {

ScenarioOutcome run_for(const char* name, double duration_s) {
  sim::Scenario scenario = sim::make_scenario(name);
  scenario.duration_s = duration_s;
  return run_scenario(scenario);
}

void expect_tracked_within(const ScenarioOutcome& outcome, double ate_m) {
  EXPECT_LT(outcome.moments.front().time_s, 1.0);
  EXPECT_LT(outcome.metrics.ate_m.rmse, ate_m);
  EXPECT_EQ(outcome.bounds.exceeded, 0U);
  EXPECT_EQ(outcome.bounds.lost, 0U);
}

TEST(Scenario, AHandheldWalkFromRestIsTrackedToACentimetre) {
  expect_tracked_within(run_for("room", 10.0), 0.01);
}

TEST(Scenario, AStartInMotionAndTiltedIsTrackedToTwoCentimetres) {
  expect_tracked_within(run_for("moving", 10.0), 0.02);
}

TEST(Scenario, ADroneInADustyTankIsTrackedToThreeCentimetres) {
  expect_tracked_within(run_for("tank", 10.0), 0.03);
}

TEST(Scenario, ACarThatStartsAtSpeedIsTrackedToSixCentimetres) {
  expect_tracked_within(run_for("street", 10.0), 0.06);
}

TEST(Scenario, ATunnelsFreeDirectionIsReportedAndTheBoundGrowsToCoverIt) {
  const ScenarioOutcome outcome = run_for("tunnel", 32.0);
  EXPECT_EQ(outcome.at(3.0).lidar.free_translations, 0U);
  EXPECT_EQ(outcome.at(17.0).lidar.free_translations, 1U);
  EXPECT_GT(std::abs(outcome.at(17.0).lidar.free_direction_world[0]), 0.95);
  EXPECT_GT(outcome.at(20.0).state.error_bound_m, outcome.at(13.0).state.error_bound_m);
  EXPECT_LT(outcome.metrics.height_m.rmse, 0.05);
  EXPECT_EQ(outcome.bounds.exceeded, 0U);
}

}  // namespace
}  // namespace keel::cli
