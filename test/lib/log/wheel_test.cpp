#include <gmock/gmock.h>

#include <cstring>

#include "lib/log/recording.h"

namespace keel::test {
namespace {

keel_record wheel_record_over(int filler) {
  keel_record record{};
  std::memset(&record, filler, sizeof record);
  record.kind = KEEL_RECORD_WHEEL;
  record.as.wheel.time_ns = 7;
  record.as.wheel.sensor = 0U;
  record.as.wheel.twist = {{1.0, 2.0, 3.0}, {4.0, 5.0, 6.0}};
  return record;
}

TEST(LoggedWheel, ReadsBackAsItWasWritten) {
  const std::string bytes = encoded_record(wheel_record_over(0));
  keel_record read{};
  std::size_t used = 0;
  ASSERT_EQ(keel_log_read_record(bytes.data(), bytes.size(), &read, &used), KEEL_OK);
  EXPECT_EQ(used, 80U);
  EXPECT_EQ(read.kind, KEEL_RECORD_WHEEL);
  EXPECT_EQ(read.as.wheel.time_ns, 7);
  EXPECT_THAT(read.as.wheel.twist.linear_m_s, testing::ElementsAre(1.0, 2.0, 3.0));
  EXPECT_THAT(read.as.wheel.twist.angular_rad_s, testing::ElementsAre(4.0, 5.0, 6.0));
}

TEST(LoggedWheel, TakesNothingFromTheCallersPadding) {
  EXPECT_EQ(encoded_record(wheel_record_over(0xA5)), encoded_record(wheel_record_over(0)));
}

}  // namespace
}  // namespace keel::test
