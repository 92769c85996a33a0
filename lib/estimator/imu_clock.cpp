#include "estimator/imu_clock.h"

#include <algorithm>

namespace keel {
namespace {

constexpr int kStampsThatConfirmAPause = 3;

/// A longer silence of every sensor cannot be told from a jump of the clock.
constexpr std::int64_t kLongestPauseNs = 10'000'000'000;

}  // namespace

keel_status ImuClock::judge(std::int64_t time_ns, std::int64_t last_ns, std::int64_t newest_ns) {
  const bool ahead = last_ns != kNeverNs && time_ns > newest_ns + max_step_ns_;
  if (!ahead && time_ns >= last_ns - max_step_ns_) {
    run_length_ = 0;
    return time_ns > last_ns ? KEEL_OK : KEEL_REJECTED_ORDER;
  }
  if (run_length_ == 0 || time_ns <= run_end_ns_ || time_ns > run_end_ns_ + max_step_ns_) {
    run_length_ = 0;
    run_begin_ns_ = time_ns;
  }
  run_length_ = std::min(run_length_ + 1, kStampsThatConfirmAPause);
  run_end_ns_ = time_ns;

  if (ahead && time_ns - newest_ns <= kLongestPauseNs) {
    return run_length_ == kStampsThatConfirmAPause ? KEEL_OK : KEEL_REJECTED_FUTURE;
  }
  if (run_end_ns_ - run_begin_ns_ > max_step_ns_) {
    return KEEL_REJECTED_CLOCK_JUMP;
  }
  return ahead ? KEEL_REJECTED_FUTURE : KEEL_REJECTED_ORDER;
}

}  // namespace keel
