// Bad readings, bad clocks, full queues, and what a result must not depend on.
#include "session.h"

namespace keel::test {
namespace {

const Readings& weaving_readings() {
  static const Readings readings = record(weaving, 5);
  return readings;
}

std::uint64_t clean_digest() { return Session().play(weaving_readings()).digest(); }

Reading first_after(double time_s, bool scan) {
  const Readings& all = weaving_readings();
  return *std::find_if(all.begin(), all.end(), [&](const Reading& reading) {
    return reading.arrival_s > time_s && reading.is_scan() == scan;
  });
}

Reading stamped(Reading reading, std::int64_t time_ns) {
  reading.imu.time_ns = time_ns;
  return reading;
}

Readings with_clock_jump(double at_s, double by_s) {
  Readings readings = weaving_readings();
  for (Reading& reading : readings) {
    reading.imu.time_ns += reading.arrival_s > at_s ? std::llround(by_s * 1e9) : 0;
  }
  return readings;
}

using Rejections = std::vector<std::pair<Reading, keel_status>>;

/// Pushes them two seconds into a run, which must then end as if they had never come.
void expect_rejected(keel_sensor_kind kind, const Rejections& rejections) {
  Session session;
  session.play(weaving_readings(), -1, 2);
  std::uint64_t count = 0;
  for (const auto& [reading, status] : rejections) {
    SCOPED_TRACE(count);
    EXPECT_EQ(session.push(reading), status);
    EXPECT_EQ(session.health(kind).rejected, ++count);
    EXPECT_EQ(session.health(kind).last_rejection, status);
    EXPECT_FALSE(session.step());
  }
  EXPECT_EQ(session.play(weaving_readings(), 2).digest(), clean_digest());
}

TEST(BadInput, AnImuReadingIsRejectedByItsCauseAndChangesNothing) {
  const Reading next = first_after(2, false);
  Rejections rejections{{stamped(next, stamp_at(2)), KEEL_REJECTED_ORDER},
                        {stamped(next, stamp_at(1.99)), KEEL_REJECTED_ORDER},
                        {stamped(next, 0), KEEL_REJECTED_ORDER},
                        {stamped(next, stamp_at(4)), KEEL_REJECTED_FUTURE},
                        {stamped(next, stamp_at(1e9)), KEEL_REJECTED_FUTURE},
                        {stamped(next, -1), KEEL_REJECTED_OUT_OF_RANGE},
                        {stamped(next, INT64_MIN), KEEL_REJECTED_OUT_OF_RANGE},
                        {stamped(next, INT64_MAX), KEEL_REJECTED_OUT_OF_RANGE}};
  for (const double value : {std::nan(""), HUGE_VAL, -HUGE_VAL, 1e300, -1e6}) {
    const keel_status status =
        std::isfinite(value) ? KEEL_REJECTED_OUT_OF_RANGE : KEEL_REJECTED_NOT_FINITE;
    for (int axis = 0; axis < 3; ++axis) {
      rejections.emplace_back(next, status).first.imu.angular_rate_rad_s[axis] = value;
      rejections.emplace_back(next, status).first.imu.specific_force_m_s2[axis] = value;
    }
  }
  expect_rejected(KEEL_SENSOR_IMU, rejections);
}

TEST(BadInput, AScanIsRejectedByItsCauseAndChangesNothing) {
  const Reading next = first_after(2, true);
  Rejections rejections{{first_after(1.95, true), KEEL_REJECTED_ORDER},
                        {first_after(1, true), KEEL_REJECTED_ORDER},
                        {stamped(next, stamp_at(4)), KEEL_REJECTED_FUTURE},
                        {stamped(next, INT64_MIN), KEEL_REJECTED_OUT_OF_RANGE},
                        {stamped(next, INT64_MAX), KEEL_REJECTED_OUT_OF_RANGE}};
  rejections.emplace_back(next, KEEL_REJECTED_EMPTY).first.points.clear();
  for (const float value : {0.0F, NAN, INFINITY, -3e38F, 1e4F}) {
    rejections.emplace_back(next, KEEL_REJECTED_EMPTY)
        .first.points.assign(100, {value, value, value, 0});
  }
  for (const float time_s : {NAN, INFINITY, -1e9F, 0.9F}) {
    rejections.emplace_back(next, KEEL_REJECTED_OUT_OF_RANGE).first.points[7].time_s = time_s;
  }
  expect_rejected(KEEL_SENSOR_LIDAR, rejections);
}

TEST(BadInput, MissingReturnsAmongGoodPointsChangeNothing) {
  Readings readings = weaving_readings();
  for (Reading& reading : readings) {
    for (const float value : {0.0F, NAN, INFINITY, 3e38F}) {
      reading.points.insert(reading.points.begin(), {value, 0, value, value});
    }
  }
  EXPECT_EQ(Session().play(readings).digest(), clean_digest());
}

TEST(BadInput, AScanOfAnUnknownSensorOrWithTooManyPointsIsRefusedUnread) {
  const Session session;
  const keel_point point{};
  const keel_scan unknown{kEpochNs, 1, 0, &point, 1};
  const keel_scan endless{kEpochNs, 0, 0, &point, KEEL_MAX_SCAN_POINTS + 1};
  EXPECT_EQ(keel_push_scan(session.get(), &unknown), KEEL_ERROR_SENSOR);
  EXPECT_EQ(keel_push_scan(session.get(), &endless), KEEL_REJECTED_OUT_OF_RANGE);
}

TEST(BadInput, AScanBeforeTheImuOrBehindTheHorizonIsLate) {
  Session session;
  EXPECT_EQ(session.push(first_after(0, true)), KEEL_REJECTED_LATE);
  session.play(without(weaving_readings(), Stream::kLidar, 1, 9), -1, 2);
  EXPECT_EQ(session.push(first_after(1.2, true)), KEEL_REJECTED_LATE);
  EXPECT_EQ(session.push(first_after(1.85, true)), KEEL_OK);
}

TEST(Clock, AWildFirstStampOnlyDelaysTheStart) {
  for (const std::int64_t wild_ns : {std::int64_t{0}, stamp_at(-5), stamp_at(5), stamp_at(1e9)}) {
    SCOPED_TRACE(wild_ns);
    Session session;
    EXPECT_EQ(session.push(stamped(first_after(0, false), wild_ns)), KEEL_OK);
    ASSERT_TRUE(session.play(weaving_readings()).is_honest_about(weaving));
    EXPECT_LT(time_of(session.states().front().time_ns), 2);
    EXPECT_EQ(session.states().back().trust, KEEL_TRUST_GOOD);
  }
}

TEST(Clock, ALastingJumpIsNamedAndAResetRecoversFromIt) {
  for (const double jump_s : {-3600.0, 3600.0}) {
    const Readings readings = with_clock_jump(2, jump_s);
    Session session;
    const std::uint64_t digest = session.play(readings, -1, 2).digest();
    EXPECT_EQ(session.play(readings, 2, 3).digest(), digest);
    EXPECT_EQ(session.health(KEEL_SENSOR_IMU).last_rejection, KEEL_REJECTED_CLOCK_JUMP);
    ASSERT_EQ(keel_reset(session.get()), KEEL_OK);
    const keel_state last = session.play(readings, 3).states().back();
    EXPECT_NEAR(time_of(last.time_ns), 5 + jump_s, 0.2);
    EXPECT_EQ(last.trust, KEEL_TRUST_GOOD);
  }
}

TEST(Clock, NoPoseIsWronglyTrustedOnceAClockThatJumpedBackHasCaughtUp) {
  Session session;
  session.play(with_clock_jump(2, -1));
  EXPECT_TRUE(session.is_honest_about([](double t) { return weaving(t > 2 ? t + 1 : t); }));
}

TEST(Queues, AFullQueueTakesNothingUntilAStepMakesRoom) {
  keel_config few_readings = rig_with();
  few_readings.capacity.imu_readings = 200;
  few_readings.capacity.scans = 64;
  for (const auto& [config, kind] :
       {std::pair(few_readings, KEEL_SENSOR_IMU), std::pair(rig_with(), KEEL_SENSOR_LIDAR)}) {
    Session session(config);
    for (const Reading& reading : weaving_readings()) {
      while (session.push(reading) == KEEL_BUSY) {
        ASSERT_TRUE(session.step());
      }
    }
    session.drain();
    EXPECT_GT(session.health(kind).busy, 0U);
    EXPECT_EQ(session.health(kind).rejected, 0U);
    EXPECT_EQ(session.digest(), clean_digest());
  }
}

TEST(Queues, AFlushFusesWhatWasWaitingForASilentSensor) {
  Session session(rig_with(2));
  EXPECT_LT(session.play(weaving_readings()).states().back().time_ns, stamp_at(4.8));
  EXPECT_EQ(keel_flush(session.get()), KEEL_OK);
  session.drain();
  EXPECT_EQ(session.states().back().time_ns, stamp_at(4.95));
}

TEST(Determinism, ResultsDoNotDependOnWhenStepsRunEvenAcrossOutages) {
  keel_config config = rig_with(2);
  config.capacity.scans = 64;
  Readings readings = record(weaving, 5, config);
  readings = without(readings, Stream::kImu, 1.2, 1.33);
  readings = without(readings, Stream::kImu, 1.6, 2.1);
  readings = without(readings, Stream::kLidar, 2.5, 3.2);
  readings = without(readings, Stream::kAll, 3.6, 4.1);
  const std::uint64_t eager = Session(config).play(readings).digest();
  Random random(2);
  for (const double step_chance : {0.0, 0.03, 0.3}) {
    Session session(config);
    for (const Reading& reading : readings) {
      ASSERT_NE(session.push(reading), KEEL_BUSY);
      if (random.uniform(0, 1) < step_chance) {
        session.step();
      }
    }
    session.drain();
    EXPECT_GT(session.states().size(), 40U);
    EXPECT_EQ(session.digest(), eager) << step_chance;
  }
}

TEST(Determinism, ResultsDependNeitherOnSlicingNorOnAnAbandonedScan) {
  Session session;
  Random random(3);
  for (const Reading& reading : weaving_readings()) {
    keel_scan slice = reading.scan();
    if (reading.is_scan()) {
      const keel_scan abandoned{slice.time_ns - 1, 0, 1, slice.points, 100};
      ASSERT_EQ(keel_push_scan(session.get(), &abandoned), KEEL_OK);
      for (std::size_t left = slice.point_count; left > 0; slice.points += slice.point_count) {
        slice.point_count = std::min(left, static_cast<std::size_t>(random.uniform(0, 200)));
        left -= slice.point_count;
        slice.more_slices = left > 0 ? 1 : 0;
        ASSERT_EQ(keel_push_scan(session.get(), &slice), KEEL_OK);
      }
    } else {
      session.push(reading);
    }
    session.drain();
  }
  EXPECT_EQ(session.digest(), clean_digest());
}

TEST(Determinism, ResultsDependOnTheReadingsAndNotOnWhatTheArenaHeld) {
  for (const std::uint8_t fill : std::array<std::uint8_t, 2>{0x00, 0x41}) {
    EXPECT_EQ(Session(rig_with(), fill).play(weaving_readings()).digest(), clean_digest());
  }
  Readings nudged = weaving_readings();
  nudged[500].imu.specific_force_m_s2[0] += 1e-9;
  EXPECT_NE(Session().play(nudged).digest(), clean_digest());
}

TEST(Determinism, ATimeOffsetUndoesALidarClockThatRunsAhead) {
  keel_config config = rig_with();
  config.lidar[0].time_offset_s = -37;
  Readings readings = weaving_readings();
  for (Reading& reading : readings) {
    reading.imu.time_ns += reading.is_scan() ? 37 * kSecondNs : 0;
  }
  EXPECT_EQ(Session(config).play(readings).digest(), clean_digest());
}

TEST(Reset, LeavesNothingBehindButTheCounts) {
  Session used;
  used.play(record(weaving, 3, rig_with(), corridor()));
  const std::uint64_t digest = used.digest();
  const std::uint32_t jumps = used.states().back().jumps;
  ASSERT_EQ(keel_reset(used.get()), KEEL_OK);
  keel_state state{};
  EXPECT_EQ(keel_get_state(used.get(), &state), KEEL_NOT_STARTED);
  EXPECT_EQ(used.digest(), digest);
  EXPECT_EQ(used.counters().resets, 1U);

  const keel_state again = used.play(weaving_readings()).states().back();
  const keel_state fresh = Session().play(weaving_readings()).states().back();
  EXPECT_TRUE(is_close(isometry_of(again.T_world_imu).matrix(),
                       isometry_of(fresh.T_world_imu).matrix(), 0));
  EXPECT_EQ(again.error_bound_m, fresh.error_bound_m);
  EXPECT_EQ(again.jumps, jumps + 1);
}

}  // namespace
}  // namespace keel::test
