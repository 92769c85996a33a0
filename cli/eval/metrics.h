// The errors of an estimated trajectory. docs/evaluation.md defines each figure.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "eval/pairing.h"

namespace keel::cli {

enum class Alignment : std::uint8_t {
  kRigid,  ///< The rotation and translation that minimise the squared position errors.
  kFirst,  ///< Only the first pose's position and heading, which no odometry can know.
  kNone
};

struct ErrorStatistics {
  double rmse = 0.0;
  double mean = 0.0;
  double median = 0.0;
  double max = 0.0;
};

/// Consecutive poses whose position error is above the threshold.
struct HighErrorRun {
  std::int64_t first_ns = 0;
  std::int64_t last_ns = 0;
  double peak_m = 0.0;
};

struct MetricOptions {
  Alignment alignment = Alignment::kRigid;
  std::size_t rpe_delta_poses = 1;
  double high_error_m = 0.1;
};

struct TrajectoryMetrics {
  std::size_t pairs = 0;
  double duration_s = 0.0;
  double path_m = 0.0;
  ErrorStatistics ate_m;
  ErrorStatistics attitude_deg;
  ErrorStatistics height_m;
  ErrorStatistics rpe_m;
  ErrorStatistics rpe_deg;
  double end_drift_m = 0.0;  ///< Always under Alignment::kFirst.
  std::vector<HighErrorRun> high_error_runs;
};

/// All zero for no values.
[[nodiscard]] ErrorStatistics statistics_of(std::vector<double> values);

/// The estimate's position less the truth's, in length, for each of at least one pair.
[[nodiscard]] std::vector<double> position_errors_m(const std::vector<PosePair>& pairs,
                                                    Alignment alignment);

/// Needs at least one pair, and rpe_delta_poses of at least 1.
[[nodiscard]] TrajectoryMetrics measure_trajectory(const std::vector<PosePair>& pairs,
                                                   const MetricOptions& options = {});

}  // namespace keel::cli
