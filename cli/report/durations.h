#pragma once

#include <cstdint>
#include <map>

namespace keel::cli {

/// Statistics of any number of durations, in bounded memory. All are zero without a sample.
class Durations {
 public:
  void add(double milliseconds);

  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] double mean() const;
  [[nodiscard]] double max() const { return max_; }

  /// The 99th percentile, at most 1% too high.
  [[nodiscard]] double p99() const;

 private:
  std::map<int, std::uint64_t> count_by_bin_;
  std::uint64_t count_ = 0;
  double sum_ = 0.0;
  double max_ = 0.0;
};

}  // namespace keel::cli
