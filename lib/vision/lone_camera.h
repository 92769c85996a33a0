// What one camera needs when nothing else gives it a scale.
#pragma once

#include "vision/window_system.h"

namespace keel {

/// Whether the filter has yet to learn its speed. Tracks cannot be triangulated until it has.
bool speed_is_unknown(const Filter& filter);

/// Learns the speed in motion, by adjusting a full window against the IMU: the update, iterated
/// from the guess that everything is a few metres away. Commits only a solution that fits, and
/// whose scale the robot's acceleration has really fixed.
[[nodiscard]] bool bootstrap(Span<const Feature> features, Window& window, FeatureBlock& block,
                             WindowSystem& system, Filter& filter);

/// A zero-velocity update while the features' median motion, `flow_rad_s`, shows the camera still.
bool hold_still(double flow_rad_s, Filter& filter);

}  // namespace keel
