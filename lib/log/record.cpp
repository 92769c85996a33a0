#include "log/record.h"

#include "log/frame.h"

namespace keel {
namespace {

// A payload is the leading bytes of its member of keel_record, then a scan's points. These
// layouts have no padding, and are the same on 32-bit and 64-bit targets.
constexpr std::size_t kScanHeadBytes = offsetof(keel_scan, points);
static_assert(kScanHeadBytes == 16U && sizeof(keel_point) == 16U);
static_assert(sizeof(keel_imu) == 56U && sizeof(keel_checkpoint) == 16U);
static_assert(KEEL_LOG_MAX_RECORD_BYTES(0U) == sizeof(LogFrame) + sizeof(keel_imu));

/// False for a kind that this release does not know.
bool find_head_bytes(std::uint32_t kind, std::size_t& head_bytes) {
  switch (kind) {
    case KEEL_RECORD_IMU:
      head_bytes = sizeof(keel_imu);
      return true;
    case KEEL_RECORD_SCAN:
      head_bytes = kScanHeadBytes;
      return true;
    case KEEL_RECORD_CHECKPOINT:
      head_bytes = sizeof(keel_checkpoint);
      return true;
    case KEEL_RECORD_FLUSH:
    case KEEL_RECORD_RESET:
    case KEEL_RECORD_END:
      head_bytes = 0U;
      return true;
    default:
      return false;
  }
}

}  // namespace

keel_status write_log_record(const keel_record& record, std::uint8_t* buffer, std::size_t capacity,
                             std::size_t& written) {
  const std::size_t points = record.kind == KEEL_RECORD_SCAN ? record.as.scan.point_count : 0U;
  std::size_t head_bytes = 0U;
  if (!find_head_bytes(record.kind, head_bytes) || points > KEEL_MAX_SCAN_POINTS) {
    return KEEL_REJECTED_OUT_OF_RANGE;
  }
  if (points > 0U && record.as.scan.points == nullptr) {
    return KEEL_ERROR_NULL;
  }
  const std::size_t payload_bytes = head_bytes + points * sizeof(keel_point);
  if (capacity < sizeof(LogFrame) + payload_bytes) {
    return KEEL_ERROR_BUFFER_SHORT;
  }
  std::uint8_t* const payload = buffer + sizeof(LogFrame);
  std::memcpy(payload, &record.as, head_bytes);
  if (points > 0U) {
    std::memcpy(payload + head_bytes, record.as.scan.points, points * sizeof(keel_point));
  }
  seal_log_record(record.kind, payload_bytes, buffer);
  written = sizeof(LogFrame) + payload_bytes;
  return KEEL_OK;
}

keel_status read_log_record(const std::uint8_t* bytes, std::size_t size, keel_record& record,
                            std::size_t& used) {
  LogFrame frame{};
  const keel_status status = open_log_record(bytes, size, frame);
  if (status != KEEL_OK) {
    return status;
  }
  std::size_t head_bytes = 0U;
  if (!find_head_bytes(frame.kind, head_bytes)) {
    return frame.kind > KEEL_RECORD_END ? KEEL_LOG_TOO_NEW : KEEL_LOG_CORRUPT;
  }
  const bool is_scan = frame.kind == KEEL_RECORD_SCAN;
  const std::size_t points = is_scan && frame.payload_bytes > head_bytes
                                 ? (frame.payload_bytes - head_bytes) / sizeof(keel_point)
                                 : 0U;
  if (frame.payload_bytes != head_bytes + points * sizeof(keel_point)) {
    return KEEL_LOG_CORRUPT;
  }
  const std::uint8_t* const payload = bytes + sizeof(LogFrame);
  record = keel_record{};
  record.kind = frame.kind;
  std::memcpy(&record.as, payload, head_bytes);
  if (is_scan) {
    record.as.scan.points = reinterpret_cast<const keel_point*>(payload + head_bytes);
    record.as.scan.point_count = points;
  }
  used = sizeof(LogFrame) + frame.payload_bytes;
  return KEEL_OK;
}

}  // namespace keel
