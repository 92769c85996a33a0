#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace keel::cli {

/// The upper of the two middle values, or zero if there are none.
template <typename T>
T upper_median(std::vector<T> values) {
  if (values.empty()) {
    return T{};
  }
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

}  // namespace keel::cli
