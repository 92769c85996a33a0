#pragma once

#include "base/bounded_vector.h"
#include "filter/inflation.h"
#include "filter/sensor.h"

namespace keel {

/// The innovation statistics of one update's features: each one's gate and weight, and the
/// inflation that they call for together.
class Batch {
 public:
  Batch(Arena& arena, std::size_t capacity, bool inflate)
      : blocks_(arena, capacity), scratch_(arena.take<double>(capacity)), inflate_(inflate) {}

  void clear() { blocks_.clear(); }
  bool full() const { return blocks_.full(); }

  /// Notes a feature. Returns its weight, or 0 if it fails the gate.
  double admit(const ModalBlock& block, const SensorPolicy& policy);

  /// The factor on the variance of the features admitted since clear().
  double inflation();

  /// Over all batches since the owner last zeroed them.
  struct Totals {
    int offered = 0;
    int used = 0;
    int degrees = 0;
    double chi_square = 0;  ///< Of those used.
  };
  Totals totals;

 private:
  BoundedVector<ModalBlock> blocks_;
  Span<double> scratch_;
  bool inflate_;
};

}  // namespace keel
