// Turns one LiDAR's clouds into scans, finding out what its point times mean.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "formats/ros/messages.h"
#include "formats/source.h"

namespace keel::cli {

class ScanDecoder {
 public:
  /// `period_s` is the usual time between clouds, or zero if unknown.
  explicit ScanDecoder(double period_s);

  /// Keeps missing returns. The scan's sensor is left at zero. Throws Malformed.
  Scan decode(const Cloud& cloud);

  /// What was chosen for the clouds so far, to follow the topic's name.
  [[nodiscard]] std::string note() const;

 private:
  struct TimeUnit {
    const char* name;
    double seconds;
  };

  bool add_times(const Cloud& cloud, const CloudField& field, Scan& scan);
  void choose_unit(double span);

  double period_s_;
  const TimeUnit* unit_ = nullptr;  // Fixed by the first cloud that shows it.
  std::string field_;
  std::string origin_;
  double span_ = 0.0;  // Of the cloud that chose the unit, or else the widest, in the field's unit.
  std::uint64_t scans_ = 0;
  std::uint64_t timed_scans_ = 0;
  std::vector<double> raw_times_;
};

}  // namespace keel::cli
