#pragma once

#include <cstddef>
#include <cstdint>

namespace keel {

/// The CRC-32 of IEEE 802.3 and zlib, so that any language can check a file.
[[nodiscard]] std::uint32_t crc32(const std::uint8_t* bytes, std::size_t size);

}  // namespace keel
