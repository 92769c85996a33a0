#pragma once

#include <cmath>
#include <cstddef>
#include <utility>

#include "base/span.h"

namespace keel {

/// Reorders `values` so that element `k` is the one that sorting would put there, with none greater
/// before it and none less after. Unlike std::nth_element, it treats ties alike on every target.
/// `k` must be in range, and no value NaN. At most size() passes.
template <typename T>
const T& select(Span<T> values, std::size_t k) {
  std::size_t low = 0;
  std::size_t high = values.size();
  while (high - low > 1) {
    const T pivot = values[low + (high - low) / 2];
    std::size_t less_end = low;
    std::size_t greater_begin = high;
    for (std::size_t i = low; i < greater_begin;) {
      if (values[i] < pivot) {
        std::swap(values[i++], values[less_end++]);
      } else if (pivot < values[i]) {
        std::swap(values[i], values[--greater_begin]);
      } else {
        ++i;
      }
    }
    if (k < less_end) {
      high = less_end;
    } else if (k >= greater_begin) {
      low = greater_begin;
    } else {
      break;
    }
  }
  return values[k];
}

/// The value with the share `level` of the others below it. `values` is reordered, and not empty.
template <typename T>
T quantile(Span<T> values, double level) {
  const double place = std::floor(level * static_cast<double>(values.size() - 1) + 0.5);
  return select(values, static_cast<std::size_t>(place));
}

/// An index with a priority. The highest priority sorts first, and ties go to the lower index.
struct Ranked {
  float priority;
  int index;

  bool operator<(const Ranked& other) const {
    return priority > other.priority || (priority == other.priority && index < other.index);
  }
};

/// Brings the best `count` entries, or all, to the front in order, and returns them.
inline Span<Ranked> best_of(Span<Ranked> entries, std::size_t count) {
  if (count < entries.size()) {
    select(entries, count);
    entries = entries.first(count);
  }
  for (std::size_t i = 1; i < entries.size(); ++i) {
    for (std::size_t j = i; j > 0 && entries[j] < entries[j - 1]; --j) {
      std::swap(entries[j], entries[j - 1]);
    }
  }
  return entries;
}

}  // namespace keel
