#include "cli/formats/bag_builder.h"
#include "cli/formats/drained.h"
#include "cli/input_test.h"
#include "formats/open.h"

namespace keel::cli {
namespace {

using bags::kEpoch_ns;
using bags::kMs;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

std::string twist_message(const std::string& type, std::int64_t stamp_ns) {
  const std::string covariance(36 * sizeof(double), '\x7F');
  std::string bytes = bags::header(stamp_ns);
  if (type == "nav_msgs/Odometry") {
    bytes += bags::counted("base_link") + std::string(7 * sizeof(double), '\x7F') + covariance;
  }
  for (const double value : {1.0, 2.0, 3.0, 4.0, 5.0, 6.0}) {
    bytes += bags::raw(value);
  }
  return type == "geometry_msgs/TwistStamped" ? bytes : bytes + covariance;
}

/// 100 ms of an IMU at 100 Hz, and of wheels whose messages arrive `lag_ns` after their stamps.
bags::Bag wheeled_bag(const std::string& type, std::int64_t period_ns = 20 * kMs,
                      std::int64_t lag_ns = 30 * kMs) {
  bags::Bag bag = bags::recording(1, bags::ouster_cloud);
  bag.connections.emplace_back("/odom", type);
  bags::Chunk& chunk = bag.chunks.emplace_back();
  for (std::int64_t ns = kEpoch_ns + 35 * kMs; ns < kEpoch_ns + 120 * kMs; ns += period_ns) {
    chunk.push_back({2, ns, twist_message(type, ns - lag_ns)});
  }
  return bag;
}

class WheeledBag : public InputTest {
 protected:
  Drained read(const bags::Bag& bag, const std::string& more_keys = "") const {
    const std::filesystem::path rig = write("rig.yaml", kTestRig + (kTestWheel + more_keys));
    return Drained(
        *open_source(write("log.bag", bag.bytes()), {rig, SensorSet::parse("imu,wheel")}));
  }

  const std::string odometry = "nav_msgs/Odometry";
};

TEST_F(WheeledBag, EveryTypeGivesItsTwistInTheOrderOfTheStamps) {
  for (const char* type : {"nav_msgs/Odometry", "geometry_msgs/TwistStamped",
                           "geometry_msgs/TwistWithCovarianceStamped"}) {
    const Drained got = read(wheeled_bag(type));
    ASSERT_EQ(got.order, "iwiiwiiwiiwiiwi") << type;
    EXPECT_EQ(got.wheels[0].time_ns, kEpoch_ns + 5 * kMs);
    EXPECT_THAT(got.wheels[0].twist.linear_m_s, ElementsAre(1.0, 2.0, 3.0));
    EXPECT_THAT(got.wheels[0].twist.angular_rad_s, ElementsAre(4.0, 5.0, 6.0));
  }
}

TEST_F(WheeledBag, AnotherClockIsRefusedUntilTheRigBridgesIt) {
  const bags::Bag bag = wheeled_bag(odometry, 20 * kMs, 100'030 * kMs);
  EXPECT_THAT(refusal_of([&] { read(bag); }), HasSubstr("/imu and /odom are on different clocks"));
  EXPECT_EQ(read(bag, "  stamp_source: arrival\n").wheels.at(0).time_ns, kEpoch_ns + 35 * kMs);

  // The library adds the offset, so the reader uses it only for the order.
  const Drained shifted = read(bag, "  time_offset_s: 100\n");
  EXPECT_EQ(shifted.order, "iwiiwiiwiiwiiwi");
  EXPECT_EQ(shifted.wheels.at(0).time_ns, kEpoch_ns - 99'995 * kMs);
}

TEST_F(WheeledBag, TheQueueGrowsForFastWheels) {
  EXPECT_GE(read(wheeled_bag(odometry, kMs)).config.capacity.wheel_readings, 1000U);
}

TEST_F(WheeledBag, ATwistWithNoStampIsRefusedWithTheTypesThatServe) {
  EXPECT_THAT(
      refusal_of([&] { read(wheeled_bag("geometry_msgs/Twist")); }),
      HasSubstr("wheel.topic '/odom' is not a nav_msgs/Odometry, geometry_msgs/TwistStamped"));
}

TEST_F(WheeledBag, AShortMessageIsNamed) {
  bags::Bag bag = wheeled_bag(odometry);
  bag.chunks.back()[1].bytes.resize(400);
  EXPECT_THAT(
      refusal_of([&] { read(bag); }),
      AllOf(HasSubstr("/odom, message recorded at 1700000000.055"), HasSubstr("bytes are needed")));
}

}  // namespace
}  // namespace keel::cli
