#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "base/span.h"

namespace keel {

constexpr std::size_t round_up(std::size_t value, std::size_t step) {
  return (value + step - 1) / step * step;
}

/// Carves the caller's memory, once. An arena without memory only measures, so the size of an
/// object comes from running its constructor and cannot drift from its layout. For that to work,
/// constructors carve and never touch what they carved; a `clear()` or `reset()` does.
class Arena {
 public:
  static constexpr std::size_t kAlignment = 64;

  Arena() = default;
  explicit Arena(void* memory) : memory_(static_cast<unsigned char*>(memory)) {}

  template <typename T>
  Span<T> take(std::size_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= kAlignment);
    T* data = memory_ == nullptr ? nullptr : reinterpret_cast<T*>(memory_ + used_bytes_);
    used_bytes_ += round_up(count * sizeof(T), kAlignment);
    return {data, count};
  }

  std::size_t used_bytes() const { return used_bytes_; }

 private:
  unsigned char* memory_ = nullptr;
  std::size_t used_bytes_ = 0;
};

}  // namespace keel
