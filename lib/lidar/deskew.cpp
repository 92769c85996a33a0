#include "lidar/deskew.h"

#include <algorithm>
#include <array>

#include "base/time.h"
#include "math/simd.h"

namespace keel {
namespace {

/// Poses are interpolated linearly between knots. At 5 rad/s and 10 Hz that shortens a point by
/// 3e-5 of its range at worst.
constexpr int kSweepIntervals = 32;

using PoseColumns = std::array<Float4, 4>;

PoseColumns pose_columns(const Pose& pose) {
  Eigen::Matrix<float, 3, 4> matrix;
  matrix << pose.R().cast<float>(), pose.p.cast<float>();
  PoseColumns columns{};
  for (int c = 0; c < 4; ++c) {
    columns[c] = Float4{matrix(0, c), matrix(1, c), matrix(2, c), 0};
  }
  return columns;
}

Float4 moved_by(const PoseColumns& T, const TimedPoint& point) {
  return T[0] * point.x_m + T[1] * point.y_m + T[2] * point.z_m + T[3];
}

/// T_middle_lidar at each knot.
std::array<PoseColumns, kSweepIntervals + 1> sweep_knots(const Sweep& sweep,
                                                         const Pose& T_imu_lidar,
                                                         const ImuHistory& imu,
                                                         const NavState& middle,
                                                         double gravity_m_s2) {
  // The state that the sweep began in is the one that its first half carries to `middle`.
  Motion first_half;
  imu.integrate(sweep.begin_ns, middle.time_ns, middle.bias, first_half);
  NavState begin;
  begin.T_world_imu.q = middle.T_world_imu.q * first_half.q.conjugate();
  begin.velocity_world_m_s =
      middle.velocity_world_m_s - first_half.apply(begin, gravity_m_s2).velocity_world_m_s;
  const Pose T_middle_world = first_half.apply(begin, gravity_m_s2).T_world_imu.inverse();

  std::array<PoseColumns, kSweepIntervals + 1> knots;
  Motion motion;
  std::int64_t reached_ns = sweep.begin_ns;
  for (int k = 0; k <= kSweepIntervals; ++k) {
    const std::int64_t knot_ns =
        sweep.begin_ns + (sweep.end_ns - sweep.begin_ns) * k / kSweepIntervals;
    imu.integrate(reached_ns, knot_ns, middle.bias, motion);
    reached_ns = knot_ns;
    knots[k] =
        pose_columns(T_middle_world * motion.apply(begin, gravity_m_s2).T_world_imu * T_imu_lidar);
  }
  return knots;
}

}  // namespace

void deskew(const Scan& scan, const Pose& T_imu_lidar, const ImuHistory& imu, const NavState& state,
            double gravity_m_s2, Span<Vec3f> points_imu_m) {
  const Sweep& sweep = scan.sweep;
  const auto knots = sweep_knots(sweep, T_imu_lidar, imu, state, gravity_m_s2);
  const auto begin_s = static_cast<float>(to_seconds(sweep.begin_ns - sweep.stamp_ns));
  const double duration_s = to_seconds(sweep.end_ns - sweep.begin_ns);
  const auto knots_per_s = static_cast<float>(duration_s > 0 ? kSweepIntervals / duration_s : 0);

  for (std::size_t i = 0; i < scan.points.size(); ++i) {
    const TimedPoint& point = scan.points[i];
    const float place = (point.time_s - begin_s) * knots_per_s;
    const int k = std::clamp(static_cast<int>(place), 0, kSweepIntervals - 1);
    const Float4 before = moved_by(knots[k], point);
    const Float4 moved =
        before + (moved_by(knots[k + 1], point) - before) * (place - static_cast<float>(k));
    points_imu_m[i] = Vec3f(moved[0], moved[1], moved[2]);
  }
}

}  // namespace keel
