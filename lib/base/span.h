#pragma once

#include <cstddef>
#include <type_traits>

namespace keel {

/// A view of elements that live elsewhere.
template <typename T>
class Span {
 public:
  constexpr Span() = default;
  constexpr Span(T* data, std::size_t size) : data_(data), size_(size) {}
  template <typename U, typename = std::enable_if_t<std::is_same_v<const U, T>>>
  constexpr Span(Span<U> other) : data_(other.data()), size_(other.size()) {}

  constexpr T* data() const { return data_; }
  constexpr std::size_t size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr T* begin() const { return data_; }
  constexpr T* end() const { return data_ + size_; }
  constexpr T& operator[](std::size_t i) const { return data_[i]; }
  constexpr Span first(std::size_t count) const { return {data_, count}; }
  constexpr Span part(std::size_t offset, std::size_t count) const {
    return {data_ + offset, count};
  }

  void fill(const T& value) const {
    for (T& element : *this) {
      element = value;
    }
  }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace keel
