#include "formats/reorder.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "cli/formats/drained.h"
#include "rig/calibration.h"

namespace keel::cli {
namespace {

constexpr std::int64_t kTick_ns = 10'000'000;

// An IMU reading every tick for 10 s and, every tenth tick, whatever scan the test gives.
class TickSource final : public Source {
 public:
  using Stamp = std::function<std::optional<std::int64_t>(std::int64_t tick)>;

  TickSource(const Stamp& imu_tick, const Stamp& scan_tick) {
    for (std::int64_t tick = 0; tick < 1000; ++tick) {
      readings_.emplace_back(keel_imu{imu_tick(tick).value_or(tick) * kTick_ns, {}, {}});
      const std::optional<std::int64_t> start = tick % 10 == 9 ? scan_tick(tick - 9) : std::nullopt;
      if (start) {
        readings_.emplace_back(Scan{*start * kTick_ns, 0, {{1.0F, 0.0F, 0.0F, 0.095F}}});
      }
    }
  }

  [[nodiscard]] keel_config config() const override {
    keel_config config = default_config();
    config.lidar_count = 1;
    return config;
  }

  std::optional<Reading> next() override {
    return taken < readings_.size() ? std::optional(readings_[taken++]) : std::nullopt;
  }

  std::size_t taken = 0;

 private:
  std::vector<Reading> readings_;
};

std::int64_t on_time(std::int64_t tick) { return tick; }

// The most readings that were ever held back.
std::size_t most_held(const TickSource::Stamp& imu_tick, const TickSource::Stamp& scan_tick) {
  auto input = std::make_unique<TickSource>(imu_tick, scan_tick);
  const TickSource& seen = *input;
  const std::unique_ptr<Source> output = reordered(std::move(input));
  std::size_t given = 0;
  std::size_t most = 0;
  while (output->next()) {
    most = std::max(most, seen.taken - ++given);
  }
  EXPECT_EQ(given, seen.taken);
  return most;
}

TEST(Reordering, PutsEachLateScanAfterTheImuReadingsThatCoverIt) {
  const Drained got(*reordered(std::make_unique<TickSource>(on_time, [](std::int64_t tick) {
    return tick < 150 ? std::nullopt : std::optional(tick - 150);
  })));
  std::string expected;
  for (int scan = 0; scan < 85; ++scan) {
    expected += "iiiiiiiiiiS";
  }
  EXPECT_EQ(got.order, expected + std::string(150, 'i'));
}

TEST(Reordering, KeepsTheOrderWithinAStream) {
  const auto jumbled = [](std::int64_t tick) { return tick ^ 3; };
  const Drained got(*reordered(std::make_unique<TickSource>(jumbled, on_time)));
  ASSERT_EQ(got.imu.size(), 1000U);
  for (std::int64_t tick = 0; tick < 1000; ++tick) {
    ASSERT_EQ(got.imu[tick].time_ns, jumbled(tick) * kTick_ns);
  }
}

TEST(Reordering, IsNotStalledByOneWildStamp) {
  // Two scans of look-ahead, and two more when a wild scan and the one before it pass on early.
  constexpr std::size_t kFourPeriods = 44;
  for (const std::int64_t wild : {-1'000'000, 1'000'000}) {
    const auto once = [&](std::int64_t tick) { return tick == 500 ? wild : tick; };
    EXPECT_LT(most_held(once, on_time), kFourPeriods);
    EXPECT_LT(most_held(on_time, once), kFourPeriods);
  }
}

TEST(Reordering, WaitsForADeadOrJumpedSensorNoLongerThanTheWindow) {
  const std::size_t window = kReorderWindow_ns / kTick_ns;
  const auto jumped = [](std::int64_t tick) { return tick < 100 ? tick : tick + 1'000'000; };
  EXPECT_LT(most_held(on_time, [](std::int64_t) { return std::nullopt; }), window + 5);
  EXPECT_LT(most_held(jumped, on_time), window + 10);
  EXPECT_LT(most_held(on_time, jumped), window + 10);
}

}  // namespace
}  // namespace keel::cli
