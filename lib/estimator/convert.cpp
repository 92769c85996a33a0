#include "estimator/convert.h"

#include <algorithm>

#include "base/time.h"

namespace keel {

Pose to_pose(const keel_pose& pose) {
  const double* q = pose.quaternion;
  return {Quat(q[3], q[0], q[1], q[2]).normalized(), to_vec3(pose.position_m)};
}

keel_pose to_c(const Pose& pose) {
  return {{pose.p.x(), pose.p.y(), pose.p.z()}, {pose.q.x(), pose.q.y(), pose.q.z(), pose.q.w()}};
}

ImuModel to_imu_model(const keel_imu_config& imu) {
  // Drivers stamp in bursts and drop the odd reading; a line through that beats a guess.
  constexpr double kPeriodsWithoutGap = 2.5;
  constexpr double kShortestGap_s = 0.05;
  return {square(imu.gyroscope_noise_density), square(imu.accelerometer_noise_density),
          imu.gyroscope_range_rad_s, imu.accelerometer_range_m_s2,
          to_nanoseconds(std::max(kPeriodsWithoutGap / imu.update_rate_hz, kShortestGap_s))};
}

LidarModel to_lidar_model(const keel_lidar_config& lidar) {
  return {to_pose(lidar.T_imu_lidar),
          static_cast<float>(lidar.min_range_m),
          static_cast<float>(lidar.max_range_m),
          static_cast<float>(lidar.range_sigma_m),
          to_vec3(lidar.body_min_m).cast<float>(),
          to_vec3(lidar.body_max_m).cast<float>()};
}

Camera to_camera(const keel_camera_config& camera) {
  const double* k = camera.intrinsics;
  return {to_pose(camera.T_imu_camera),
          static_cast<int>(camera.width),
          static_cast<int>(camera.height),
          {k[0], k[1]},
          {k[2], k[3]},
          camera.lens == KEEL_LENS_EQUIDISTANT ? Lens::kEquidistant : Lens::kRadialTangential,
          Eigen::Map<const Vec<4>>(camera.distortion)};
}

keel_status check_values(const keel_imu& reading, const keel_imu_config& imu) {
  // A sensor's calibration can carry a clipped reading a little past its nominal range.
  constexpr double kImpossibleRangeMultiple = 1.5;
  const ImuSample sample = to_sample(reading);
  if (!sample.rate_rad_s.allFinite() || !sample.force_m_s2.allFinite()) {
    return KEEL_REJECTED_NOT_FINITE;
  }
  const double range_multiple =
      std::max(sample.rate_rad_s.cwiseAbs().maxCoeff() / imu.gyroscope_range_rad_s,
               sample.force_m_s2.cwiseAbs().maxCoeff() / imu.accelerometer_range_m_s2);
  return is_stamp(reading.time_ns) && range_multiple <= kImpossibleRangeMultiple
             ? KEEL_OK
             : KEEL_REJECTED_OUT_OF_RANGE;
}

ImuSample to_sample(const keel_imu& reading) {
  return {reading.time_ns, to_vec3(reading.angular_rate_rad_s),
          to_vec3(reading.specific_force_m_s2)};
}

}  // namespace keel
