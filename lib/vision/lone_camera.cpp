#include "vision/lone_camera.h"

#include <algorithm>
#include <cmath>

#include "base/select.h"

namespace keel {
namespace {

constexpr int kGuessingSteps = 3;
constexpr int kBootstrapSteps = 12;
constexpr std::size_t kLeastBootstrapTracks = 15;
constexpr Depth kGuessedDepth{DepthKind::kNone, 0.25F, 0.2F};

/// Linearises one track, at its guessed depth or where it triangulates.
bool linearise_track(int track, bool guessing, Window& window, FeatureBlock& block) {
  const Span<const PosedSighting> sightings = window.sightings_of(track);
  if (!guessing) {
    const std::optional<Triangulation> found = triangulate(sightings);
    return found && block.linearise(sightings, found->point);
  }
  std::array<PosedSighting, kMaxCameras * kMaxWindow + 1> with_depth{};
  std::copy(sightings.begin(), sightings.end(), with_depth.begin());
  const PosedSighting& last = sightings[sightings.size() - 1];
  with_depth[sightings.size()] = last;
  with_depth[sightings.size()].depth = &kGuessedDepth;
  const Vec2& plane = last.sighting->plane;
  return block.linearise({with_depth.data(), sightings.size() + 1},
                         {last.R_camera_world->transpose(),
                          last.camera_world_m,
                          {plane.x(), plane.y(), kGuessedDepth.inverse}});
}

/// Sums the long tracks, robustly against the last step's `typical` misfit. Returns this step's,
/// for each degree of freedom, or nothing with too few tracks.
std::optional<double> sum_tracks(int tracks, bool guessing, double typical, Window& window,
                                 FeatureBlock& block, WindowSystem& system) {
  std::array<double, kMaxTracksInUpdate> misfits{};
  std::size_t count = 0;
  system.clear();
  for (int track = 0; track < tracks && count < misfits.size(); ++track) {
    if (3 * window.frames_of(track) >= 2 * window.clones() &&
        linearise_track(track, guessing, window, block)) {
      const double misfit = block.misfit() / block.degrees();
      misfits[count++] = misfit;
      system.add(block, 1 / (std::max(typical, 1.0) + misfit));
    }
  }
  return count >= kLeastBootstrapTracks
             ? std::optional(quantile(Span<double>(misfits.data(), count), 0.5))
             : std::nullopt;
}

}  // namespace

bool speed_is_unknown(const Filter& filter) {
  constexpr double kUnknownSpeed_m_s = 5;
  return filter.covariance<3>(kVelocity, kVelocity).trace() > square(kUnknownSpeed_m_s);
}

bool bootstrap(Span<const Feature> features, Window& window, FeatureBlock& block,
               WindowSystem& system, Filter& filter) {
  constexpr double kLargestTypicalMisfit = 0.8;
  constexpr double kLargestBiasNis = 5;  // A false minimum trades travel for an absurd turn.
  constexpr double kLargestSpeedShare = 0.15;
  std::array<double, 6 * kMaxWindow> offset{};
  std::optional<double> typical = 1;
  int rows = 0;
  for (int step = 0; step < kBootstrapSteps; ++step) {
    window.refresh(filter, offset.data());
    typical = sum_tracks(static_cast<int>(features.size()), step < kGuessingSteps, *typical, window,
                         block, system);
    rows = typical ? system.write_rows(window, offset.data(), filter) : 0;
    if (rows == 0 || !filter.solve(rows, 1)) {
      return false;
    }
    for (int i = 0; i < 6 * window.clones(); ++i) {
      offset[i] = filter.solved_correction(window.first_column() + i);
    }
  }
  double speed2 = 0;
  double variance = 0;
  for (int axis = 0; axis < 3; ++axis) {
    speed2 += square(filter.state().velocity_world_m_s(axis) +
                     filter.solved_correction(kVelocity + axis));
    variance += filter.solved_variance(kVelocity + axis);
  }
  if (!(*typical < kLargestTypicalMisfit && filter.correction_nis(kGyroBias) < kLargestBiasNis &&
        variance < square(kLargestSpeedShare) * speed2)) {
    return false;
  }
  filter.commit(rows);

  // The IMU was integrated with the wrong tilt and bias, which the update mends only to first
  // order.
  constexpr double kBootstrapSpeedDoubt = 0.1;
  constexpr double kBootstrapTiltDoubt_rad = 0.01;
  NavVector doubt = NavVector::Zero();
  doubt.head<2>().setConstant(square(kBootstrapTiltDoubt_rad));
  doubt.segment<3>(kVelocity).setConstant(square(kBootstrapSpeedDoubt) * speed2 / 3);
  filter.widen(doubt.asDiagonal());
  return true;
}

bool hold_still(double flow_rad_s, Filter& filter) {
  // At this flow, things 5 m away pass at the sigma's speed. A state that is moving knows better.
  constexpr double kStillFlow_rad_s = 0.004;
  constexpr double kStillSigma_m_s = 0.02;
  constexpr double kStillSpeed_m_s = 0.1;
  const Vec3 velocity_m_s = filter.state().velocity_world_m_s;
  if (!(flow_rad_s < kStillFlow_rad_s) || velocity_m_s.norm() > kStillSpeed_m_s) {
    return false;
  }
  const Rows rows = filter.begin_update(3);
  rows.jacobian.set(0, kAttitude, Mat3(skew(velocity_m_s) / kStillSigma_m_s));
  rows.jacobian.set(0, kVelocity, Mat3(Mat3::Identity() / kStillSigma_m_s));
  Eigen::Map<Vec3>(rows.residual.data()) = -velocity_m_s / kStillSigma_m_s;
  return filter.update(3);
}

}  // namespace keel
