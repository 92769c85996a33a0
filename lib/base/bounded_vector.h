#pragma once

#include <cstddef>

#include "base/arena.h"
#include "base/span.h"

namespace keel {

/// A vector whose capacity is carved once.
template <typename T>
class BoundedVector {
 public:
  BoundedVector(Arena& arena, std::size_t capacity) : storage_(arena.take<T>(capacity)) {}

  std::size_t size() const { return size_; }
  std::size_t capacity() const { return storage_.size(); }
  bool empty() const { return size_ == 0; }
  bool full() const { return size_ == storage_.size(); }
  T* begin() { return storage_.data(); }
  T* end() { return storage_.data() + size_; }
  const T* begin() const { return storage_.data(); }
  const T* end() const { return storage_.data() + size_; }
  T& operator[](std::size_t i) { return storage_[i]; }
  const T& operator[](std::size_t i) const { return storage_[i]; }
  Span<T> span() { return storage_.first(size_); }
  Span<const T> span() const { return storage_.first(size_); }

  void clear() { size_ = 0; }

  /// Takes nothing when full.
  bool push_back(const T& value) {
    if (full()) {
      return false;
    }
    storage_[size_++] = value;
    return true;
  }

 private:
  Span<T> storage_;
  std::size_t size_ = 0;
};

}  // namespace keel
