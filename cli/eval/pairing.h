// Which true pose belongs to which estimated one.
#pragma once

#include <vector>

#include "formats/tum.h"

namespace keel::cli {

struct PosePair {
  std::int64_t time_ns = 0;  ///< The estimate's stamp.
  keel_pose estimate{};
  keel_pose truth{};
};

/// As evo does: each pose of the shorter trajectory takes the nearest of the other, if that is
/// within `max_offset_s`.
[[nodiscard]] std::vector<PosePair> pair_nearest(const Trajectory& estimate,
                                                 const Trajectory& truth, double max_offset_s);

/// Interpolates the truth at each estimated time, except across gaps longer than `max_gap_s`.
[[nodiscard]] std::vector<PosePair> pair_interpolated(const Trajectory& estimate,
                                                      const Trajectory& truth, double max_gap_s);

[[nodiscard]] inline double seconds_between(std::int64_t from_ns, std::int64_t to_ns) {
  return static_cast<double>(to_ns - from_ns) / 1e9;
}

}  // namespace keel::cli
