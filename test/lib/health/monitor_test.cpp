#include "health/monitor.h"

#include <gtest/gtest.h>

#include <cmath>

namespace keel::test {
namespace {

constexpr double kLostBound_m = 5;

SensorRecord fused_record(int free_translations = 0, double nis = 1) {
  SensorRecord record{Outcome::kFused};
  record.free_translations = free_translations;
  record.rotation_nis = nis;
  record.translation_nis = 1;
  return record;
}

/// Two aids, of which the second is silent unless a test speaks for it.
class Monitoring : public testing::Test {
 protected:
  void publish(const SensorRecord& record, int states = 1, bool settling = false) {
    for (int i = 0; i < states; ++i) {
      now_ns += 100'000'000;
      monitor.observe(0, now_ns, record, settling);
      monitor.advance(now_ns, {0, false});
    }
  }

  Monitor monitor{{true, kLostBound_m, {}, false, {true}}};
  std::int64_t now_ns = 0;
};

TEST_F(Monitoring, ASensorIsAwaitedAtFirstAndSilentOnceItsReadingsStop) {
  EXPECT_EQ(monitor.condition(0), KEEL_CONDITION_AWAITED);
  publish(fused_record());
  EXPECT_EQ(monitor.condition(0), KEEL_CONDITION_OK);
  EXPECT_EQ(monitor.condition(1), KEEL_CONDITION_SILENT);
  monitor.advance(now_ns + 2'000'000'000, {0, false});
  EXPECT_EQ(monitor.condition(0), KEEL_CONDITION_SILENT);
  EXPECT_EQ(monitor.mode(), KEEL_MODE_INERTIAL);
  monitor.restart();
  EXPECT_EQ(monitor.condition(0), KEEL_CONDITION_AWAITED);
}

TEST_F(Monitoring, EachOutcomeHasItsConditionAndOnlyFusingCountsAsFused) {
  publish(fused_record(1));
  const std::int64_t fused_ns = now_ns;
  EXPECT_EQ(monitor.condition(0), KEEL_CONDITION_WEAK);
  for (const Outcome outcome : {Outcome::kBlind, Outcome::kPrimed}) {
    publish({outcome});
    EXPECT_EQ(monitor.condition(0), KEEL_CONDITION_BLIND);
  }
  for (const Outcome outcome : {Outcome::kDisagrees, Outcome::kUnsound}) {
    publish({outcome});
    EXPECT_EQ(monitor.condition(0), KEEL_CONDITION_DISAGREES);
  }
  EXPECT_EQ(monitor.health(0).last_fused_ns, fused_ns);
}

TEST_F(Monitoring, TheModeStepsDownAtOnceAndUpOnlyAfterADwell) {
  publish(fused_record());
  EXPECT_EQ(monitor.mode(), KEEL_MODE_FULL);
  publish(fused_record(1));
  EXPECT_EQ(monitor.mode(), KEEL_MODE_KINEMATIC);
  for (int flicker = 0; flicker < 20; ++flicker) {
    publish({Outcome::kBlind});
    publish(fused_record());
    EXPECT_EQ(monitor.mode(), KEEL_MODE_INERTIAL);
    EXPECT_EQ(monitor.verdict(0).trust, KEEL_TRUST_DEGRADED);
  }
  publish(fused_record(), 20);
  EXPECT_EQ(monitor.mode(), KEEL_MODE_FULL);
}

TEST_F(Monitoring, TrustIsLostJustPastTheBoundOrWithoutOne) {
  publish(fused_record());
  EXPECT_EQ(monitor.verdict(kLostBound_m).trust, KEEL_TRUST_GOOD);
  EXPECT_EQ(monitor.verdict(std::nextafter(kLostBound_m, 6)).trust, KEEL_TRUST_LOST);
  EXPECT_EQ(monitor.verdict(NAN).trust, KEEL_TRUST_LOST);
}

TEST_F(Monitoring, OneSensorThatDisagreesDegradesTrustInFullMode) {
  monitor = Monitor({true, kLostBound_m, {}, false, {true, true}});
  monitor.observe(1, now_ns, {Outcome::kDisagrees}, false);
  publish(fused_record());
  EXPECT_EQ(monitor.mode(), KEEL_MODE_FULL);
  EXPECT_EQ(monitor.verdict(0).trust, KEEL_TRUST_DEGRADED);
  EXPECT_EQ(monitor.verdict(0).reason, KEEL_REASON_DISAGREEMENT);
}

TEST_F(Monitoring, ImuTroubleDegradesTrustAndALongGapLosesIt) {
  publish(fused_record());
  monitor.advance(now_ns, {0, true});
  EXPECT_EQ(monitor.imu_condition(), KEEL_CONDITION_WEAK);
  EXPECT_EQ(monitor.verdict(0).trust, KEEL_TRUST_DEGRADED);
  monitor.advance(now_ns, {1, false});
  EXPECT_EQ(monitor.imu_condition(), KEEL_CONDITION_SILENT);
  EXPECT_EQ(monitor.verdict(0).trust, KEEL_TRUST_DEGRADED);
  monitor.advance(now_ns, {2'000'000'000, false});
  EXPECT_EQ(monitor.verdict(0).trust, KEEL_TRUST_LOST);
}

TEST_F(Monitoring, ASensorInTroubleGetsTheHarderKernelUnlessKernelsAreOff) {
  publish(fused_record());
  EXPECT_EQ(monitor.policy(0, false).kernel, Kernel::kHuber);
  publish({Outcome::kDisagrees});
  EXPECT_EQ(monitor.policy(0, false).kernel, Kernel::kCauchy);
  EXPECT_EQ(Monitor({false, kLostBound_m}).policy(0, false).kernel, Kernel::kNone);
}

TEST_F(Monitoring, ImuNoiseRisesWithLargeInnovationsAndSinksBackToTheDatasheet) {
  publish(fused_record(0, 50), 20, true);
  EXPECT_EQ(monitor.noise().gyro_scale(), 1);
  publish(fused_record(0, 50), 2000);
  EXPECT_GT(monitor.noise().gyro_scale(), 10);
  EXPECT_LT(monitor.noise().accel_scale(), 2);
  publish(fused_record(0, 0.1), 2000);
  EXPECT_EQ(monitor.noise().gyro_scale(), 1);
}

}  // namespace
}  // namespace keel::test
