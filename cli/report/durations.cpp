#include "report/durations.h"

#include <algorithm>
#include <cmath>

namespace keel::cli {
namespace {

constexpr double kDurationBinRatio = 1.01;
constexpr double kShortestDuration_ms = 1e-6;

}  // namespace

void Durations::add(double milliseconds) {
  const double bin =
      std::log(std::max(milliseconds, kShortestDuration_ms)) / std::log(kDurationBinRatio);
  ++count_by_bin_[static_cast<int>(std::ceil(bin))];
  ++count_;
  sum_ += milliseconds;
  max_ = std::max(max_, milliseconds);
}

double Durations::mean() const { return count_ == 0 ? 0.0 : sum_ / static_cast<double>(count_); }

double Durations::p99() const {
  std::uint64_t seen = 0;
  for (const auto& [bin, count] : count_by_bin_) {
    seen += count;
    if (seen * 100 >= count_ * 99) {
      return std::min(std::pow(kDurationBinRatio, bin), max_);
    }
  }
  return 0.0;
}

}  // namespace keel::cli
