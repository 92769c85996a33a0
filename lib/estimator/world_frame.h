#pragma once

#include "filter/anchored_frame.h"

namespace keel {

/// A state in the published world, with the second moments of its errors.
struct Estimate {
  NavState state;
  NavMatrix covariance;
};

/// The frame that poses are published in. See docs/filter.md.
///
/// The filter keeps learning how the map is tilted against gravity. Following every revision would
/// move a robot that stands still on its map, by the tilt times its distance from the origin. So
/// the map's tilt is held, and gives way only as far as a revision exceeds its own sigma.
/// What is held back is added to the covariance.
class WorldFrame {
 public:
  /// Makes the present pose the origin and the zero of heading. `map` may be null.
  void start(const Filter& filter, const AnchoredFrame* map);

  /// A robot `at_rest` stays where it was published, however the filter revises the way there. The
  /// revision is let in over the next metres.
  Estimate view(const Filter& filter, const AnchoredFrame* map, bool at_rest);

  /// Keeps a slip in the bound. The filter must not know, or the IMU would then drag the map.
  void doubt(const Vec6& slip);

  const Quat& q_world_filter() const { return T_world_filter_.q; }

 private:
  /// The change to the filter's state that undoes the revisions of the map's tilt.
  NavVector held_back(const Filter& filter, const AnchoredFrame& map);

  void hold_at_rest(bool at_rest, Estimate& estimate);

  Pose T_world_filter_;
  Vec3 last_position_m_ = Vec3::Zero();  ///< Without the offset.
  double slipped_m_ = 0;
  double slipped_rad_ = 0;
  Vec3 rest_offset_m_ = Vec3::Zero();
  Vec3 held_up_map_ = Vec3::UnitZ();
};

}  // namespace keel
