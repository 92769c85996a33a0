// The keys that rig files share with the calibration files of EuRoC and Kalibr.
#pragma once

#include <keel/keel.h>

#include <string>

#include "rig/section.h"

namespace keel::cli {

/// The two noise densities and the two random walks.
void read_imu_noise(const Section& imu, keel_config& config);

/// Adds a camera from its resolution, intrinsics and distortion. `pose_key` is the key from which
/// `T_imu_camera` came. A calibration that the library would refuse is an InputError here, where
/// its line is known.
void add_camera(const Section& camera, const TransformRows& T_imu_camera,
                const std::string& pose_key, keel_config& config);

}  // namespace keel::cli
