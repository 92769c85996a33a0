// The scene's paths in the library's own types.
#pragma once

#include "base/time.h"
#include "filter/imu_history.h"
#include "support/scene.h"

namespace keel::test {

constexpr ImuModel kImuModel{4e-8, 4e-6, 30, 150, 250'000'000};

inline Pose pose_of(const Isometry3d& pose) { return {Quat(pose.linear()), pose.translation()}; }

inline NavState state_on(const Path& path, double time_s) {
  return {to_nanoseconds(time_s),
          pose_of(path(time_s)),
          kinematics_of(path, time_s).velocity_room_m_s,
          {}};
}

/// Exact readings from time zero on, until the history is full.
inline void fill_history(const Path& path, double rate_hz, ImuHistory& imu) {
  for (int i = 0; !imu.full(); ++i) {
    const Kinematics truth = kinematics_of(path, i / rate_hz);
    imu.push({to_nanoseconds(i / rate_hz), truth.rate_rad_s, truth.force_m_s2}, false);
  }
}

/// The inverse of NavState::plus().
inline NavVector error_from(const NavState& estimate, const NavState& truth) {
  NavVector error;
  error << truth.T_world_imu.minus(estimate.T_world_imu),
      truth.velocity_world_m_s - estimate.velocity_world_m_s,
      truth.bias.gyro_rad_s - estimate.bias.gyro_rad_s,
      truth.bias.accel_m_s2 - estimate.bias.accel_m_s2;
  return error;
}

}  // namespace keel::test
