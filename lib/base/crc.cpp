#include "base/crc.h"

#include <array>

namespace keel {
namespace {

constexpr std::uint32_t kCrcPolynomial = 0xEDB88320U;  // Reflected.
constexpr std::size_t kCrcStride = 16U;

using CrcTables = std::array<std::array<std::uint32_t, 256U>, kCrcStride>;

/// Entry [n][b] is the remainder of byte b followed by n zero bytes.
constexpr CrcTables make_crc_tables() {
  CrcTables tables{};
  for (std::uint32_t byte = 0U; byte < 256U; ++byte) {
    std::uint32_t remainder = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) {
        remainder = (remainder >> 1U) ^ ((remainder & 1U) * kCrcPolynomial);
      }
      table[byte] = remainder;
    }
  }
  return tables;
}

constexpr CrcTables kCrcTables = make_crc_tables();

/// The remainder of four bytes, mixed with `carried` and followed by `zeros` zero bytes.
std::uint32_t crc_of_word(const std::uint8_t* bytes, std::uint32_t carried, std::size_t zeros) {
  const std::uint32_t word =
      carried ^ (std::uint32_t{bytes[0]} | (std::uint32_t{bytes[1]} << 8U) |
                 (std::uint32_t{bytes[2]} << 16U) | (std::uint32_t{bytes[3]} << 24U));
  return kCrcTables[zeros + 3U][word & 0xFFU] ^ kCrcTables[zeros + 2U][(word >> 8U) & 0xFFU] ^
         kCrcTables[zeros + 1U][(word >> 16U) & 0xFFU] ^ kCrcTables[zeros][word >> 24U];
}

}  // namespace

std::uint32_t crc32(const std::uint8_t* bytes, std::size_t size) {
  std::uint32_t crc = 0xFFFFFFFFU;
  std::size_t at = 0U;
  // The look-ups of a stride do not wait for each other, and only four wait for the last stride.
  for (; size - at >= kCrcStride; at += kCrcStride) {
    const std::uint32_t rest = crc_of_word(bytes + at + 4U, 0U, 8U) ^
                               crc_of_word(bytes + at + 8U, 0U, 4U) ^
                               crc_of_word(bytes + at + 12U, 0U, 0U);
    crc = rest ^ crc_of_word(bytes + at, crc, 12U);
  }
  for (; at < size; ++at) {
    crc = (crc >> 8U) ^ kCrcTables[0][(crc ^ bytes[at]) & 0xFFU];
  }
  return ~crc;
}

}  // namespace keel
