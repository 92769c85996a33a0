// Trajectories as text: TUM's `time x y z qx qy qz qw`, and EuRoC's ground-truth CSV.
#pragma once

#include <keel/keel.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace keel::cli {

struct StampedPose {
  std::int64_t time_ns = 0;
  keel_pose T_world_body{};
};

/// Times increase, and quaternions have unit length.
using Trajectory = std::vector<StampedPose>;

/// At least one pose, or InputError. A header that names the eight columns decides their order.
/// Without one, stamps in seconds mean TUM, and 17 columns with nanoseconds mean EuRoC.
[[nodiscard]] Trajectory read_trajectory(const std::filesystem::path& path);

/// One TUM row with its line end. The time is exact, and must not be negative.
[[nodiscard]] std::string tum_line(const StampedPose& pose);

}  // namespace keel::cli
