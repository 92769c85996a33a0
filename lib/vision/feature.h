// What the tracker hands to the update.
#pragma once

#include <array>

#include "vision/camera.h"

namespace keel {

/// One camera's measurement of a feature.
struct Sighting {
  Vec2 plane = Vec2::Zero();
  Mat2 whitening = Mat2::Zero();  ///< Turns an error on the plane into unit noise.
};

/// A track's slot in one frame. A slot stays empty for a frame between two tracks.
struct Feature {
  int cameras = 0;  ///< That saw it: none for an empty slot, the left alone, or both.
  std::array<Sighting, kMaxCameras> sightings;
  float merit = 0;  ///< Which tracks to prefer when a budget is short.
};

}  // namespace keel
