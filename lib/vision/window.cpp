#include "vision/window.h"

namespace keel {

Window::Window(Arena& arena, const CameraRig& rig, int first_slot, int clones, int tracks)
    : T_imu_camera_{rig[0].T_imu_camera, rig[1].T_imu_camera},
      first_slot_(first_slot),
      clones_(clones),
      poses_(arena.take<std::array<CameraPose, kMaxCameras>>(clones)),
      seen_from_(arena.take<std::uint32_t>(tracks)),
      features_(arena.take<Feature>(std::size_t{1} * tracks * clones)),
      sightings_(arena, std::size_t{1} * kMaxCameras * clones) {}

void Window::clear() {
  present_ = 0;
  seen_from_.fill(0);
}

void Window::record(int track, const Feature& feature) {
  features_[track * clones_ + present_] = feature;
  seen_from_[track] |= bit(present_);
}

void Window::refresh(const Filter& filter) {
  for (int clone = 0; clone < clones_; ++clone) {
    const Pose& T_world_imu = filter.clone(first_slot_ + clone);
    place(clone, T_world_imu, T_world_imu.p);
  }
}

void Window::place(int clone, const Pose& T_world_imu, const Vec3& pivot_world_m) {
  for (int camera = 0; camera < kMaxCameras; ++camera) {
    const Pose T_world_camera = T_world_imu * T_imu_camera_[camera];
    poses_[clone][camera] = {T_world_camera.R().transpose(), T_world_camera.p, pivot_world_m};
  }
}

Span<const PosedSighting> Window::sightings_of(int track) {
  sightings_.clear();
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
