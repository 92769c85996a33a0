#include "log/frame.h"

#include <algorithm>

#include "base/crc.h"

namespace keel {

void seal_log_record(std::uint32_t kind, std::size_t payload_bytes, std::uint8_t* record) {
  const LogFrame frame{kind, static_cast<std::uint32_t>(payload_bytes),
                       crc32(record + sizeof(LogFrame), payload_bytes), 0U};
  constexpr std::size_t kCovered = offsetof(LogFrame, frame_crc);
  store_bytes(frame, record);
  store_bytes(crc32(record, kCovered), record + kCovered);
}

keel_status read_log_frame(const std::uint8_t* record, std::size_t size, LogFrame& frame) {
  if (size < sizeof(LogFrame)) {
    return KEEL_LOG_TRUNCATED;
  }
  frame = load_bytes<LogFrame>(record);
  const bool sound =
      frame.frame_crc == crc32(record, offsetof(LogFrame, frame_crc)) &&
      frame.payload_bytes % KEEL_LOG_ALIGNMENT == 0U &&
      frame.payload_bytes <= KEEL_LOG_MAX_RECORD_BYTES(KEEL_MAX_SCAN_POINTS) - sizeof(LogFrame);
  return sound ? KEEL_OK : KEEL_LOG_CORRUPT;
}

keel_status open_log_record(const std::uint8_t* record, std::size_t size, LogFrame& frame) {
  const keel_status status = read_log_frame(record, size, frame);
  if (status != KEEL_OK) {
    return status;
  }
  if (size - sizeof(LogFrame) < frame.payload_bytes) {
    return KEEL_LOG_TRUNCATED;
  }
  const bool sound = frame.payload_crc == crc32(record + sizeof(LogFrame), frame.payload_bytes);
  return sound ? KEEL_OK : KEEL_LOG_CORRUPT;
}

keel_status judge_log_damage(keel_log_damage& damage, const std::uint8_t* bytes, std::size_t size) {
  if (size > 0U) {
    const std::uint8_t* const first = damage.begun == 0U ? bytes + size - 1U : bytes;
    if (std::any_of(first, bytes + size, [](std::uint8_t byte) { return byte != 0U; })) {
      damage.certain = 1U;
    }
    damage.zeros_follow = damage.begun;
    damage.begun = 1U;
  }
  return damage.certain == 0U && damage.zeros_follow != 0U ? KEEL_LOG_TRUNCATED : KEEL_LOG_CORRUPT;
}

}  // namespace keel
