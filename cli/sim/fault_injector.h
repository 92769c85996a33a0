#pragma once

#include <functional>
#include <map>
#include <optional>

#include "sim/fault.h"

namespace keel::cli::sim {

/// Applies faults, in the order given, to a stream of clean simulated readings.
class FaultInjector {
 public:
  /// The next clean reading in order of arrival, or nothing from the end on.
  using Supply = std::function<std::optional<Reading>()>;

  /// Throws InputError as parse_fault() does.
  FaultInjector(const std::vector<std::string>& faults, const keel_config& config,
                std::uint64_t seed);

  /// The next reading to arrive. No reading overtakes an earlier one of its own stream.
  std::optional<Reading> next(const Supply& supply);

 private:
  struct History {
    Reading first;
    std::uint64_t count;
  };

  struct Course {
    Fault fault;
    std::map<Feeds, History> histories;
  };

  void post(Reading reading);

  keel_config config_;
  Random random_;
  std::vector<Course> courses_;
  double now_s_ = 0.0;                      ///< The newest clean stamp.
  std::multimap<double, Reading> in_post_;  ///< By when they are due. Ties keep their order.
  std::map<Feeds, double> last_due_s_;
};

}  // namespace keel::cli::sim
