#include <gtest/gtest.h>

#include "sim/trial.h"

namespace keel::cli {
namespace {

/// Over several seeds, because the biases that one draws may be kind.
void expect_tracked_within(const char* name, double ate_m) {
  sim::Scenario scenario = sim::make_scenario(name);
  scenario.duration_s = 8.0;
  for (scenario.seed = 1; scenario.seed <= 3; ++scenario.seed) {
    SCOPED_TRACE(scenario.seed);
    const ScenarioOutcome outcome = run_scenario(scenario);
    EXPECT_LT(outcome.moments.front().time_s, 1.0);
    EXPECT_LT(outcome.metrics.ate_m.rmse, ate_m);
    EXPECT_EQ(outcome.bounds.exceeded, 0U);
    EXPECT_EQ(outcome.bounds.lost, 0U);
  }
}

TEST(Scenario, AHandheldWalkFromRestIsTrackedToACentimetre) { expect_tracked_within("room", 0.01); }

TEST(Scenario, AStartInMotionAndTiltedIsTrackedToTwoCentimetres) {
  expect_tracked_within("moving", 0.02);
}

TEST(Scenario, ADroneInADustyTankIsTrackedToThreeCentimetres) {
  expect_tracked_within("tank", 0.03);
}

TEST(Scenario, ACarThatStartsAtSpeedIsTrackedToSixCentimetres) {
  expect_tracked_within("street", 0.06);
}

TEST(Scenario, ATunnelsFreeDirectionIsReportedAndTheBoundGrowsToCoverIt) {
  const ScenarioOutcome outcome = run_scenario(sim::make_scenario("tunnel"));
  EXPECT_EQ(outcome.at(3.0).lidar.free_translations, 0U);
  EXPECT_EQ(outcome.at(17.0).lidar.free_translations, 1U);
  EXPECT_GT(std::abs(outcome.at(17.0).lidar.free_direction_world[0]), 0.95);
  EXPECT_GT(outcome.at(20.0).state.error_bound_m, outcome.at(13.0).state.error_bound_m);
  EXPECT_LT(outcome.metrics.height_m.rmse, 0.05);
  EXPECT_EQ(outcome.bounds.exceeded, 0U);
}

}  // namespace
}  // namespace keel::cli
