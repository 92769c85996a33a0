#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>

namespace keel::test {

/// Aligned memory of an exact size, so that a sanitiser sees an overrun. Its default content reads
/// as NaN, so that a read before a write shows too.
class Memory {
 public:
  explicit Memory(std::size_t bytes, std::uint8_t fill = 0xFFU)
      : data_(static_cast<std::uint8_t*>(::operator new(bytes, kAlignment))), bytes_(bytes) {
    std::memset(data(), fill, bytes);
  }

  std::uint8_t* data() const { return data_.get(); }
  std::size_t bytes() const { return bytes_; }

 private:
  static constexpr std::align_val_t kAlignment{64};
  struct Release {
    void operator()(std::uint8_t* data) const { ::operator delete(data, kAlignment); }
  };

  std::unique_ptr<std::uint8_t, Release> data_;
  std::size_t bytes_;
};

}  // namespace keel::test
