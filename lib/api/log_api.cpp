#include <keel/log.h>

#include "log/frame.h"
#include "log/header.h"
#include "log/record.h"

keel_status keel_log_write_header(const keel_config* config, uint64_t map_checksum, void* buffer,
                                  size_t capacity, size_t* written) {
  if (config == nullptr || buffer == nullptr || written == nullptr) {
    return KEEL_ERROR_NULL;
  }
  keel_config_fault fault{};
  const keel_status status = keel_config_check(config, &fault);
  if (status != KEEL_OK) {
    return status;
  }
  return keel::write_log_header(*config, map_checksum, static_cast<std::uint8_t*>(buffer), capacity,
                                *written);
}

keel_status keel_log_write_record(const keel_record* record, void* buffer, size_t capacity,
                                  size_t* written) {
  if (record == nullptr || buffer == nullptr || written == nullptr) {
    return KEEL_ERROR_NULL;
  }
  return keel::write_log_record(*record, static_cast<std::uint8_t*>(buffer), capacity, *written);
}

keel_status keel_log_read_header(const void* bytes, size_t size, keel_log_defaults defaults,
                                 keel_log_header* header, keel_config* config, size_t* used) {
  if (bytes == nullptr || header == nullptr || config == nullptr || used == nullptr) {
    return KEEL_ERROR_NULL;
  }
  if (config->abi != KEEL_ABI) {
    return KEEL_ERROR_ABI;
  }
  return keel::read_log_header(static_cast<const std::uint8_t*>(bytes), size, defaults, *header,
                               *config, *used);
}

keel_status keel_log_measure_record(const void* bytes, size_t size, size_t* record_bytes) {
  if (bytes == nullptr || record_bytes == nullptr) {
    return KEEL_ERROR_NULL;
  }
  keel::LogFrame frame{};
  const keel_status status =
      keel::read_log_frame(static_cast<const std::uint8_t*>(bytes), size, frame);
  if (status == KEEL_OK) {
    *record_bytes = sizeof frame + frame.payload_bytes;
  }
  return status;
}

keel_status keel_log_read_record(const void* bytes, size_t size, keel_record* record,
                                 size_t* used) {
  if (bytes == nullptr || record == nullptr || used == nullptr) {
    return KEEL_ERROR_NULL;
  }
  if (reinterpret_cast<std::uintptr_t>(bytes) % KEEL_LOG_ALIGNMENT != 0U) {
    return KEEL_ERROR_ARENA_MISALIGNED;
  }
  return keel::read_log_record(static_cast<const std::uint8_t*>(bytes), size, *record, *used);
}

keel_status keel_log_judge_damage(keel_log_damage* damage, const void* bytes, size_t size) {
  if (damage == nullptr || bytes == nullptr) {
    return KEEL_ERROR_NULL;
  }
  return keel::judge_log_damage(*damage, static_cast<const std::uint8_t*>(bytes), size);
}
