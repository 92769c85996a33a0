// The envelope of every record: kind, size and checksums.
#pragma once

#include <keel/log.h>

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace keel {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "Values are stored as they lie in memory");

template <typename T>
[[nodiscard]] T load_bytes(const std::uint8_t* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <typename T>
void store_bytes(const T& value, std::uint8_t* bytes) {
  std::memcpy(bytes, &value, sizeof value);
}

/// The frame has a checksum of its own, so that a damaged size is not taken for a cut.
struct LogFrame {
  std::uint32_t kind;
  std::uint32_t payload_bytes;
  std::uint32_t payload_crc;
  std::uint32_t frame_crc;
};
static_assert(sizeof(LogFrame) == KEEL_LOG_FRAME_BYTES);

/// Writes the frame at `record`, in front of a payload that is already in place.
void seal_log_record(std::uint32_t kind, std::size_t payload_bytes, std::uint8_t* record);

/// Checks the frame alone.
[[nodiscard]] keel_status read_log_frame(const std::uint8_t* record, std::size_t size,
                                         LogFrame& frame);

/// Checks the frame, and that its payload is whole and sound.
[[nodiscard]] keel_status open_log_record(const std::uint8_t* record, std::size_t size,
                                          LogFrame& frame);

/// As keel_log_judge_damage().
[[nodiscard]] keel_status judge_log_damage(keel_log_damage& damage, const std::uint8_t* bytes,
                                           std::size_t size);

}  // namespace keel
