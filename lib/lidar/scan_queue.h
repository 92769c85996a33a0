#pragma once

#include <algorithm>

#include "base/ring.h"
#include "lidar/model.h"

namespace keel {

/// One LiDAR's thinned scans, waiting for the horizon.
class ScanQueue {
 public:
  ScanQueue(Arena& arena, std::size_t scans, std::size_t points)
      : points_per_scan_(points),
        entries_(arena, scans),
        points_(arena.take<TimedPoint>(scans * points)) {}

  bool empty() const { return entries_.empty(); }
  bool full() const { return entries_.full(); }
  const Scan& front() const { return entries_.front(); }
  void clear() { entries_.clear(); }
  void pop_front() { entries_.pop_front(); }

  /// Copies the points. Requires room.
  void push_back(const Scan& scan) {
    const Span<TimedPoint> copy =
        points_.part(entries_.slot(entries_.size()) * points_per_scan_, scan.points.size());
    std::copy(scan.points.begin(), scan.points.end(), copy.begin());
    entries_.push_back({scan.sweep, copy});
  }

 private:
  std::size_t points_per_scan_;
  Ring<Scan> entries_;
  Span<TimedPoint> points_;
};

}  // namespace keel
