#pragma once

#include "filter/pose_measurement.h"
#include "vision/batch.h"
#include "vision/window.h"

namespace keel {

/// The tracks whose points are in the filter's state. They tie each frame to the frame that first
/// saw them, however long ago, so a robot that hovers or stands does not drift.
class Landmarks {
 public:
  Landmarks(Arena& arena, int landmarks, int tracks)
      : entries_(arena.take<Entry>(landmarks)), slot_of_(arena.take<int>(tracks)) {}

  void clear();

  bool holds(int track) const { return slot_of_[track] != kNone; }
  int count() const { return count_; }
  int room() const { return static_cast<int>(entries_.size()) - count_; }

  /// Frees the slots of tracks that have ended.
  void drop_ended(Span<const Feature> features, Filter& filter);

  /// Puts a linearised track's point into the state. Requires room, and a block of rank 3.
  void add(int track, const FeatureBlock& block, const AnchoredPoint& point, double variance_scale,
           const Window& window, Filter& filter);

  /// Fuses the present frame's sightings. Sets `rejected` for tracks that keep failing their gate.
  [[nodiscard]] bool update(const SensorPolicy& policy, Window& window, FeatureBlock& block,
                            Batch& batch, Span<bool> rejected, Filter& filter);

 private:
  static constexpr int kNone = -1;

  struct Entry {
    int track = kNone;
    int strikes = 0;
  };

  /// Returns the Jacobian of the block's point by the landmark, or nothing if it is out of view.
  std::optional<Mat3> linearise(int slot, const Filter& filter, Window& window,
                                FeatureBlock& block) const;
  Vec6 locate(const Filter& filter, Window& window, FeatureBlock& block) const;

  Span<Entry> entries_;
  Span<int> slot_of_;
  int count_ = 0;
};

}  // namespace keel
