// What the estimator and the predictor report, against the truth.
#include "session.h"

namespace keel::test {
namespace {

constexpr double kAccuracy_m = 0.02;

void expect_tracks(const Session& session, const Path& path,
                   keel_reason reason = KEEL_REASON_NONE) {
  ASSERT_TRUE(session.is_honest_about(path));
  EXPECT_LT(time_of(session.states().front().time_ns), 1);
  EXPECT_EQ(session.states().back().trust,
            reason == KEEL_REASON_NONE ? KEEL_TRUST_GOOD : KEEL_TRUST_DEGRADED);
  EXPECT_EQ(session.states().back().reason, reason);
  EXPECT_EQ(session.states().back().jumps, 0U);
  for (const keel_state& state : session.states()) {
    const Isometry3d truth = session.T_world_room(path) * path(time_of(state.time_ns));
    ASSERT_LT(session.error_m(state, path), kAccuracy_m);
    ASSERT_TRUE(is_close(isometry_of(state.T_world_imu).linear(), truth.linear(), 0.02));
  }
}

void expect_ten_states_a_second(const Session& session) {
  const std::vector<keel_state>& states = session.states();
  for (std::size_t i = 1; i < states.size(); ++i) {
    ASSERT_GT(states[i].time_ns, states[i - 1].time_ns);
    ASSERT_LE(states[i].time_ns - states[i - 1].time_ns, kSecondNs / 10);
  }
}

TEST(Start, WorksAtRestInMotionTiltedAndUpsideDown) {
  for (const Path& motion : {Path(at_rest), Path(weaving)}) {
    for (const double roll_rad : {0.0, 0.7, M_PI}) {
      SCOPED_TRACE(roll_rad);
      const Path path = [&](double t) { return motion(t) * placed({0, 0, 0}, 1, -0.3, roll_rad); };
      expect_tracks(Session().play(record(path, 3)), path);
    }
  }
}

TEST(Start, SaysWhichSensorItAwaits) {
  Session session;
  EXPECT_EQ(session.health(KEEL_SENSOR_IMU).condition, KEEL_CONDITION_AWAITED);
  const Readings readings = without(record(weaving, 5), Stream::kLidar, 0, 3);
  EXPECT_TRUE(session.play(readings, -1, 2.9).states().empty());
  EXPECT_EQ(session.health(KEEL_SENSOR_IMU).condition, KEEL_CONDITION_OK);
  EXPECT_EQ(session.health(KEEL_SENSOR_LIDAR).condition, KEEL_CONDITION_AWAITED);
  EXPECT_TRUE(session.play(readings, 2.9).is_honest_about(weaving));
}

TEST(Tracking, AnImuAloneIsNeverGood) {
  Session session(rig_with(0));
  ASSERT_TRUE(session.play(record(weaving, 2, rig_with(0))).is_honest_about(weaving));
  expect_ten_states_a_second(session);
  for (const keel_state& state : session.states()) {
    EXPECT_EQ(state.mode, KEEL_MODE_INERTIAL);
    EXPECT_NE(state.trust, KEEL_TRUST_GOOD);
  }
}

TEST(Tracking, TwoLidarsAreBothFusedAndEitherIsEnough) {
  const keel_config config = rig_with(2);
  for (const int dead : {0, 1}) {
    Readings readings = record(weaving, 4, config);
    const auto lost = [&](const Reading& r) { return r.lidar == dead && r.arrival_s > 2; };
    readings.erase(std::remove_if(readings.begin(), readings.end(), lost), readings.end());
    Session session(config);
    EXPECT_EQ(session.play(readings, -1, 2).health(KEEL_SENSOR_LIDAR, dead).condition,
              KEEL_CONDITION_OK);
    expect_tracks(session.play(readings, 2), weaving, KEEL_REASON_SENSOR_SILENT);
    expect_ten_states_a_second(session);
    EXPECT_EQ(session.health(KEEL_SENSOR_LIDAR, dead).condition, KEEL_CONDITION_SILENT);
  }
}

TEST(Tracking, TheBaseHasThePoseAndTwistOfItsOwnFrame) {
  Session session;
  const keel_state state = session.play(record(weaving, 3)).states().back();
  const Isometry3d T_imu_base = isometry_of(rig_with().T_imu_base);
  EXPECT_TRUE(is_close(isometry_of(state.T_world_base).matrix(),
                       (isometry_of(state.T_world_imu) * T_imu_base).matrix(), 1e-12));
  const Path base = [&](double t) { return weaving(t) * T_imu_base; };
  const double time_s = time_of(state.time_ns);
  const Kinematics truth = kinematics_of(base, time_s);
  EXPECT_TRUE(is_close(vector_of(state.twist_base.linear_m_s),
                       base(time_s).linear().transpose() * truth.velocity_room_m_s, 0.02));
  EXPECT_TRUE(is_close(vector_of(state.twist_base.angular_rad_s), truth.rate_rad_s, 0.01));
}

TEST(Tracking, AFullMapEvictsAndCarriesOn) {
  keel_config config = rig_with();
  config.capacity.voxels = 1024;
  Session session(config);
  expect_tracks(session.play(record(weaving, 5)), weaving);
  EXPECT_GT(session.counters().voxels_evicted, 0U);
  EXPECT_GT(session.counters().points_thinned, 0U);
}

TEST(Tracking, ACorridorIsReportedWithItsFreeDirection) {
  Session session;
  session.play(record(weaving, 4, rig_with(), corridor()));
  ASSERT_TRUE(session.is_honest_about(weaving));
  const keel_health health = session.health(KEEL_SENSOR_LIDAR);
  const Vector3d along = session.T_world_room(weaving).linear().col(0);
  EXPECT_EQ(health.condition, KEEL_CONDITION_WEAK);
  EXPECT_EQ(health.free_translations, 1U);
  EXPECT_GT(std::fabs(vector_of(health.free_direction_world).dot(along)), 0.99);
  EXPECT_NE(session.states().back().trust, KEEL_TRUST_GOOD);
}

TEST(Tracking, ACorridorNeverRevealsTheSpeedAlongIt) {
  for (const double speed_m_s : {2.0, 10.0}) {
    const Path path = [&](double t) { return placed({speed_m_s * t, 0, 0}); };
    EXPECT_TRUE(Session().play(record(path, 6, rig_with(), corridor())).is_honest_about(path));
  }
}

TEST(Outage, StatesKeepComingWithoutTheLidarUntilTheyAreLost) {
  keel_config config = rig_with();
  config.tuning.lost_bound_m = 1;
  const Readings readings = without(record(weaving, 12), Stream::kLidar, 3, 99);
  Session session(config);
  EXPECT_EQ(session.play(readings, -1, 4).states().back().trust, KEEL_TRUST_DEGRADED);
  const keel_state last = session.play(readings, 4).states().back();
  EXPECT_EQ(last.mode, KEEL_MODE_INERTIAL);
  EXPECT_EQ(last.trust, KEEL_TRUST_LOST);
  EXPECT_GT(time_of(last.time_ns), 12 - config.tuning.max_latency_s - 0.11);
  EXPECT_TRUE(session.is_honest_about(weaving));
  expect_ten_states_a_second(session);
}

TEST(Outage, AGapIsBridgedHonestlyAndTrustReturnsUnlessAllWasSilentForLong) {
  const Readings readings = record(weaving, 7);
  for (const Stream stream : {Stream::kImu, Stream::kLidar, Stream::kAll}) {
    for (const double gap_s : {0.1, 0.4, 2.0}) {
      SCOPED_TRACE(testing::Message() << static_cast<int>(stream) << " for " << gap_s);
      Session session;
      ASSERT_TRUE(session.play(without(readings, stream, 2, 2 + gap_s)).is_honest_about(weaving));
      expect_ten_states_a_second(session);
      EXPECT_GT(time_of(session.states().back().time_ns), 6.8);
      EXPECT_EQ(session.states().back().trust,
                stream == Stream::kAll && gap_s > 1 ? KEEL_TRUST_LOST : KEEL_TRUST_GOOD);
    }
  }
}

TEST(Outage, NoWrongPoseIsTrustedAfterEverySensorWasSilent) {
  const Readings readings = record(weaving, 6);
  for (const double from_s : {0.72, 2.0, 3.0}) {
    const Readings broken = without(readings, Stream::kAll, from_s, from_s + 1.4);
    EXPECT_TRUE(Session().play(broken).is_honest_about(weaving)) << from_s;
  }
}

TEST(Outage, ALidarThatRepeatsOneScanIsNotBelieved) {
  Readings readings = record(weaving, 6);
  std::vector<keel_point> frozen;
  for (Reading& reading : readings) {
    if (reading.is_scan()) {
      frozen = reading.arrival_s < 3 ? reading.points : frozen;
      reading.points = frozen;
    }
  }
  EXPECT_TRUE(Session().play(readings).is_honest_about(weaving));
}

TEST(Tracking, WallsThatAllMoveAtOnceDoNotMoveThePose) {
  const Path elsewhere = [](double t) { return placed({1, 1, 0}, 0.7) * weaving(t); };
  expect_tracks(Session().play(record(weaving, 2)).play(record(elsewhere, 5), 2), weaving);
}

TEST(RegisteredScan, LiesOnTheWallsAndNeedsRoomForEveryPoint) {
  const Readings readings = record(weaving, 2);
  const std::size_t capacity = rig_with().capacity.scan_points;
  std::vector<float> points_m(3 * capacity);
  keel_registered_scan scan{};
  Session session;
  session.play(readings, -1, 0.4);
  EXPECT_EQ(keel_get_scan(session.get(), &scan, points_m.data(), capacity), KEEL_NOT_STARTED);
  session.play(readings, 0.4);
  EXPECT_EQ(keel_get_scan(session.get(), &scan, points_m.data(), 10), KEEL_ERROR_BUFFER_SHORT);
  EXPECT_EQ(scan.point_count, 0U);
  ASSERT_EQ(keel_get_scan(session.get(), &scan, points_m.data(), capacity), KEEL_OK);
  EXPECT_EQ(scan.time_ns, session.states().back().time_ns);
  EXPECT_GT(scan.point_count, capacity * 9 / 10);
  const Isometry3d T_room_imu =
      session.T_world_room(weaving).inverse() * isometry_of(scan.T_world_imu);
  for (std::size_t i = 0; i < scan.point_count; ++i) {
    const Vector3d p = T_room_imu * Eigen::Vector3f(&points_m[3 * i]).cast<double>();
    ASSERT_NEAR((p - Room().low_m).cwiseMin(Room().high_m - p).minCoeff(), 0, 0.1);
  }
}

}  // namespace
}  // namespace keel::test
