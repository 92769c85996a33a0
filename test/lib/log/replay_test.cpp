#include "lib/log/recording.h"

namespace keel::test {
namespace {

/// Records by the rules of log.h, on a robot that steps only when a full queue forces it to.
class OverloadedRobot {
 public:
  explicit OverloadedRobot(const keel_config& config) : player(config) {}

  void push(const std::vector<keel_record>& records) {
    for (const keel_record& record : records) {
      while (player.call(record) == KEEL_BUSY) {
        ++busy_pushes;
        ASSERT_TRUE(player.step());
      }
      log.push_back(record);
      keel_state state{};
      if (log.size() % 50 == 0 && keel_get_state(player.estimator, &state) == KEEL_OK) {
        log.push_back(player.checkpoint());
      }
    }
  }

  Player player;
  std::vector<keel_record> log;
  int busy_pushes = 0;
};

TEST(LogReplay, MatchesARobotThatMetFullQueuesSteppedLateAndWasReset) {
  keel_config config = recording_config();
  choose_setting(config, "capacity.imu_readings", 256);
  OverloadedRobot robot(config);
  robot.push(recording(3.0));
  robot.player.drain();
  robot.push({{KEEL_RECORD_RESET, {}}});
  robot.push(recording(3.0, kRecordingStart_ns - 100'000'000'000));
  robot.push({{KEEL_RECORD_FLUSH, {}}});
  robot.player.drain();
  robot.log.push_back(robot.player.checkpoint());
  ASSERT_GT(robot.busy_pushes, 0);

  Player desk(config);
  desk.play(robot.log);
  EXPECT_GT(desk.replay.verified, 10U);
  EXPECT_EQ(desk.replay.passed_over, 0U);
  EXPECT_EQ(desk.replay.states, robot.player.replay.states);
}

TEST(LogReplay, AWrongDigestOrTimeDiverges) {
  Player desk;
  EXPECT_EQ(desk.call(checkpoint_record(0, 0)), KEEL_LOG_DIVERGED);
  desk.play(recording(2.0));
  const keel_checkpoint own = desk.checkpoint().as.checkpoint;
  EXPECT_EQ(desk.call(checkpoint_record(own.time_ns, own.digest)), KEEL_OK);
  EXPECT_EQ(desk.call(checkpoint_record(own.time_ns, own.digest + 1)), KEEL_LOG_DIVERGED);
  EXPECT_EQ(desk.call(checkpoint_record(own.time_ns - 1, own.digest)), KEEL_LOG_DIVERGED);
  EXPECT_EQ(desk.replay.verified, 1U);
}

TEST(LogReplay, ACheckpointOlderThanTheHistoryIsPassedOver) {
  Player desk;
  desk.play(recording(9.0));
  ASSERT_GT(desk.replay.states, KEEL_REPLAY_HISTORY);
  EXPECT_EQ(desk.call(checkpoint_record(kRecordingStart_ns, 1)), KEEL_OK);
  EXPECT_EQ(desk.replay.passed_over, 1U);
  const std::int64_t newest_ns = desk.checkpoint().as.checkpoint.time_ns;
  EXPECT_EQ(desk.call(checkpoint_record(newest_ns, 1)), KEEL_LOG_DIVERGED);
}

TEST(LogReplay, TheEndChangesNothingAndAnUnknownKindIsCorrupt) {
  Player desk;
  EXPECT_EQ(desk.call({KEEL_RECORD_END, {}}), KEEL_OK);
  EXPECT_EQ(desk.call({99U, {}}), KEEL_LOG_CORRUPT);
}

}  // namespace
}  // namespace keel::test
