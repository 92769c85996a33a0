// From two files to their figures.
#pragma once

#include <filesystem>
#include <limits>
#include <optional>

#include "eval/bounds.h"
#include "eval/metrics.h"

namespace keel::cli {

struct EvaluationOptions {
  std::filesystem::path estimate;  ///< A trajectory, or the folder that a run wrote.
  std::filesystem::path truth;
  MetricOptions metrics;
  bool interpolate = false;
  double max_offset_s = 0.01;  ///< evo's default.
  double max_gap_s = 0.25;
  double from_s = 0.0;  ///< From the truth's first stamp.
  double to_s = std::numeric_limits<double>::infinity();
};

struct Evaluation {
  std::int64_t origin_ns = 0;       ///< The truth's first stamp.
  std::size_t estimated_poses = 0;  ///< Paired or not.
  TrajectoryMetrics trajectory;
  std::optional<BoundMetrics> bounds;  ///< For a run's folder.
};

/// Throws InputError.
[[nodiscard]] Evaluation evaluate(const EvaluationOptions& options);

}  // namespace keel::cli
