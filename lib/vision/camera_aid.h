#pragma once

#include "filter/imu_history.h"
#include "vision/tracker.h"
#include "vision/visual_update.h"

namespace keel {

/// Tracks features through one or two cameras, and fuses them.
class CameraAid {
 public:
  CameraAid(Arena& arena, const CameraRig& rig, const TrackerOptions& tracker,
            const VisualOptions& update)
      : T_imu_left_(rig[0].T_imu_camera),
        tracker_(arena, rig, tracker),
        update_(arena, rig, update) {}

  /// Forgets every track. Follows Filter::start().
  void start();

  void set_mask(int camera, const Image& mask) { tracker_.set_mask(camera, mask); }

  /// A record for each camera. The filter must stand at the frame's stamp.
  std::array<SensorRecord, kMaxCameras> fuse(const Frame& frame, const ImuHistory& imu,
                                             const SensorPolicy& policy, Filter& filter);

 private:
  Pose T_imu_left_;
  Tracker tracker_;
  VisualUpdate update_;
  Pose T_world_left_;  ///< At the last frame.
  int disagreements_in_a_row_ = 0;
};

}  // namespace keel
