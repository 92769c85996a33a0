#include "vision/window.h"

#include <algorithm>

#include "math/elementary.h"

namespace keel {

Window::Window(Arena& arena, const CameraRig& rig, int first_slot, int clones, int tracks)
    : T_imu_camera_{rig[0].T_imu_camera, rig[1].T_imu_camera},
      first_slot_(first_slot),
      clones_(clones),
      poses_(arena.take<std::array<CameraPose, kMaxCameras>>(clones)),
      variances_(arena.take<double>(clones)),
      seen_from_(arena.take<std::uint32_t>(tracks)),
      features_(arena.take<Feature>(std::size_t{1} * tracks * clones)),
      sightings_(arena, std::size_t{1} * kMaxCameras * clones + 1) {}

void Window::clear() {
  present_ = 0;
  seen_from_.fill(0);
}

void Window::record(int track, const Feature& feature) {
  features_[track * clones_ + present_] = feature;
  seen_from_[track] |= bit(present_);
}

void Window::refresh(const Filter& filter, const double* offset) {
  for (int clone = 0; clone < clones_; ++clone) {
    const Pose& cloned = filter.clone(first_slot_ + clone);
    const Pose T_world_imu =
        offset == nullptr ? cloned : cloned.plus(Eigen::Map<const Vec6>(offset + 6 * clone));
    place(clone, T_world_imu, T_world_imu.p);
    const int column = Filter::clone_column(first_slot_ + clone);
    variances_[clone] = filter.covariance<6>(column, column).trace();
  }
}

void Window::place(int clone, const Pose& T_world_imu, const Vec3& pivot_world_m) {
  for (int camera = 0; camera < kMaxCameras; ++camera) {
    const Pose T_world_camera = T_world_imu * T_imu_camera_[camera];
    poses_[clone][camera] = {T_world_camera.R().transpose(), T_world_camera.p, pivot_world_m};
  }
}

/// Of the last three keyframes that gave the track a depth, the one with the best reference score:
/// a wide baseline across its view, a small turn and a certain pose. Depths of one track share
/// their surface's error, so only one is used. Or -1.
int Window::reference_of(int track) const {
  constexpr int kKeyframes = 3;
  constexpr double kTurnSigma_rad = 0.5;
  constexpr double kLeastBaseline_m = 1e-3;
  const CameraPose& now = poses_[present_][0];
  int best = -1;
  double best_score = 0;
  for (int age = 0, found = 0; age < clones_ && found < kKeyframes; ++age) {
    const int clone = (present_ + clones_ - age) % clones_;
    if ((seen_from_[track] & bit(clone)) != 0 &&
        features_[track * clones_ + clone].depth.kind != DepthKind::kNone) {
      ++found;
      const CameraPose& then = poses_[clone][0];
      const double across_m =
          (then.R_camera_world * (now.camera_world_m - then.camera_world_m)).head<2>().norm();
      const double turn_rad2 = (now.R_camera_world - then.R_camera_world).squaredNorm() / 2;
      const double score = (across_m + kLeastBaseline_m) *
                           exponential(-turn_rad2 / (2 * square(kTurnSigma_rad))) /
                           (variances_[clone] + 1e-12);
      best = score > best_score ? clone : best;
      best_score = std::max(best_score, score);
    }
  }
  return best;
}

Span<const PosedSighting> Window::sightings_of(int track, bool with_depth) {
  sightings_.clear();
  if (const int reference = with_depth ? reference_of(track) : -1; reference >= 0) {
    const Feature& feature = features_[track * clones_ + reference];
    const CameraPose& pose = poses_[reference][0];
    sightings_.push_back({reference, feature.sightings.data(), &pose.R_camera_world,
                          pose.camera_world_m, pose.imu_world_m, &feature.depth});
  }
  int clone = present_;
  for (int i = 0; i < clones_; ++i) {
    clone = following(clone);
    const Feature& feature = features_[track * clones_ + clone];
    for (int camera = 0; (seen_from_[track] & bit(clone)) != 0 && camera < feature.cameras;
         ++camera) {
      const CameraPose& pose = poses_[clone][camera];
      sightings_.push_back({clone, &feature.sightings[camera], &pose.R_camera_world,
                            pose.camera_world_m, pose.imu_world_m});
    }
  }
  return sightings_.span();
}

void Window::advance(bool keep) {
  present_ = keep ? following(present_) : present_;
  for (std::uint32_t& clones : seen_from_) {
    clones &= ~bit(present_);
  }
}

}  // namespace keel
