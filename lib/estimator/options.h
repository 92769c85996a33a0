// Each part's options, from a checked configuration. Here the parts also share out the filter's
// clones: the map's anchor first, then the cameras' window.
#pragma once

#include <keel/keel.h>

#include "lidar/lidar_aid.h"
#include "vision/camera_aid.h"

namespace keel {

FilterShape filter_shape(const keel_config& config);
Calibration calibration_sigma(const keel_config& config);
LidarOptions lidar_options(const keel_config& config);
CameraRig camera_rig(const keel_config& config);
TrackerOptions tracker_options(const keel_config& config);
VisualOptions visual_options(const keel_config& config);

}  // namespace keel
