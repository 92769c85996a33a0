#include <gtest/gtest.h>
#include <keel/log.h>

#include <vector>

namespace keel::test {
namespace {

keel_status judgement_of(const std::vector<std::vector<std::uint8_t>>& pieces) {
  keel_log_damage damage{};
  keel_status status = KEEL_OK;
  for (const std::vector<std::uint8_t>& piece : pieces) {
    status = keel_log_judge_damage(&damage, piece.data(), piece.size());
  }
  return status;
}

TEST(LogDamage, IsACutOnlyIfZerosRunFromInsideTheRecordToTheEnd) {
  EXPECT_EQ(judgement_of({{5, 0}, {0}, {0, 0}}), KEEL_LOG_TRUNCATED);
  EXPECT_EQ(judgement_of({{5, 0}}), KEEL_LOG_CORRUPT);
  EXPECT_EQ(judgement_of({{0, 5}, {0, 0}}), KEEL_LOG_CORRUPT);
  EXPECT_EQ(judgement_of({{5, 0}, {1, 0}, {0}}), KEEL_LOG_CORRUPT);
  EXPECT_EQ(keel_log_judge_damage(nullptr, "", 0), KEEL_ERROR_NULL);
}

}  // namespace
}  // namespace keel::test
