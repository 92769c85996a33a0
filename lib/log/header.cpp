#include "log/header.h"

#include <algorithm>

#include "log/frame.h"

namespace keel {
namespace {

// The first byte is not text, and a change of line ends alters the rest.
constexpr std::uint8_t kLogSignature[8] = {0x89U, 'K', 'E', 'E', 'L', '\r', '\n', 0x1AU};
constexpr std::uint32_t kConfigurationKind = 1U;
constexpr std::size_t kConfigurationAt = sizeof kLogSignature + sizeof(LogFrame);

struct StoredRelease {
  std::uint64_t format;
  char version[sizeof keel_log_header::version];
  std::uint64_t map_checksum;
};

/// Only the first `value_count` values are stored.
struct StoredSetting {
  char name[sizeof keel_setting::name];
  std::uint32_t value_count;
  std::uint32_t chosen;
  double values[KEEL_MAX_SETTING_VALUES];
};

constexpr std::size_t kSettingHeadBytes = offsetof(StoredSetting, values);
static_assert(sizeof(StoredRelease) == 32U && kSettingHeadBytes == 56U);
static_assert(kConfigurationAt + sizeof(StoredRelease) +
                  KEEL_MAX_SETTINGS * sizeof(StoredSetting) <=
              KEEL_LOG_MAX_HEADER_BYTES);

std::size_t stored_bytes(const StoredSetting& setting) {
  return kSettingHeadBytes + setting.value_count * sizeof(double);
}

/// No call here can fail: the index is below keel_setting_count().
StoredSetting capture_setting(const keel_config& config, std::uint32_t index) {
  keel_setting description{};
  static_cast<void>(keel_setting_describe(index, &description));
  StoredSetting setting{};
  for (std::size_t i = 0U; i < sizeof setting.name && description.name[i] != '\0'; ++i) {
    setting.name[i] = description.name[i];
  }
  setting.value_count = description.value_count;
  static_cast<void>(keel_config_is_chosen(&config, index, &setting.chosen));
  static_cast<void>(keel_config_get(&config, index, setting.values));
  return setting;
}

bool parse_stored_setting(const std::uint8_t* bytes, std::size_t size, StoredSetting& setting) {
  if (size < kSettingHeadBytes) {
    return false;
  }
  std::memcpy(&setting, bytes, std::min(size, sizeof setting));
  return setting.name[sizeof setting.name - 1U] == '\0' &&
         setting.value_count <= KEEL_MAX_SETTING_VALUES && stored_bytes(setting) <= size;
}

/// False if this release has no such setting, or refuses its value.
bool restore_setting(const StoredSetting& setting, keel_config& config) {
  std::uint32_t index = 0U;
  keel_setting description{};
  const bool restored = keel_setting_find(setting.name, &index) == KEEL_OK &&
                        keel_setting_describe(index, &description) == KEEL_OK &&
                        description.value_count == setting.value_count &&
                        keel_config_set(&config, index, setting.values) == KEEL_OK;
  if (restored && setting.chosen == 0U) {
    config.chosen[index] = 0U;
  }
  return restored;
}

keel_status restore_settings(const std::uint8_t* bytes, std::size_t size,
                             keel_log_defaults defaults, keel_log_header& header,
                             keel_config& config) {
  StoredSetting setting{};
  for (std::size_t at = 0U; at < size; at += stored_bytes(setting)) {
    if (!parse_stored_setting(bytes + at, size - at, setting)) {
      return KEEL_LOG_CORRUPT;
    }
    const bool chosen = setting.chosen != 0U;
    const bool wanted = chosen || defaults == KEEL_LOG_RECORDED_DEFAULTS;
    if (wanted && !restore_setting(setting, config) && chosen) {
      std::memcpy(header.refused_setting, setting.name, sizeof header.refused_setting);
      return KEEL_ERROR_SETTING;
    }
  }
  return KEEL_OK;
}

keel_status open_configuration(const std::uint8_t* bytes, std::size_t size, LogFrame& frame) {
  for (std::size_t i = 0U; i < sizeof kLogSignature; ++i) {
    if (i == size) {
      return KEEL_LOG_TRUNCATED;
    }
    if (bytes[i] != kLogSignature[i]) {
      return KEEL_LOG_NOT_A_LOG;
    }
  }
  const keel_status status =
      open_log_record(bytes + sizeof kLogSignature, size - sizeof kLogSignature, frame);
  if (status != KEEL_OK) {
    return status;
  }
  const bool sound = frame.kind == kConfigurationKind &&
                     frame.payload_bytes >= sizeof(StoredRelease) &&
                     frame.payload_bytes <= KEEL_LOG_MAX_HEADER_BYTES - kConfigurationAt;
  return sound ? KEEL_OK : KEEL_LOG_CORRUPT;
}

}  // namespace

keel_status write_log_header(const keel_config& config, std::uint64_t map_checksum,
                             std::uint8_t* buffer, std::size_t capacity, std::size_t& written) {
  std::size_t total = kConfigurationAt + sizeof(StoredRelease);
  for (std::uint32_t index = 0U; index < keel_setting_count(); ++index) {
    total += stored_bytes(capture_setting(config, index));
  }
  if (capacity < total) {
    return KEEL_ERROR_BUFFER_SHORT;
  }
  store_bytes(kLogSignature, buffer);
  store_bytes(StoredRelease{KEEL_LOG_FORMAT, KEEL_VERSION, map_checksum},
              buffer + kConfigurationAt);
  std::size_t at = kConfigurationAt + sizeof(StoredRelease);
  for (std::uint32_t index = 0U; index < keel_setting_count(); ++index) {
    const StoredSetting setting = capture_setting(config, index);
    std::memcpy(buffer + at, &setting, stored_bytes(setting));
    at += stored_bytes(setting);
  }
  seal_log_record(kConfigurationKind, total - kConfigurationAt, buffer + sizeof kLogSignature);
  written = total;
  return KEEL_OK;
}

keel_status read_log_header(const std::uint8_t* bytes, std::size_t size, keel_log_defaults defaults,
                            keel_log_header& header, keel_config& config, std::size_t& used) {
  LogFrame frame{};
  keel_status status = open_configuration(bytes, size, frame);
  if (status != KEEL_OK) {
    return status;
  }
  const auto release = load_bytes<StoredRelease>(bytes + kConfigurationAt);
  if (release.format != KEEL_LOG_FORMAT) {
    return KEEL_LOG_TOO_NEW;
  }
  keel_config restored = config;
  status = restore_settings(bytes + kConfigurationAt + sizeof release,
                            frame.payload_bytes - sizeof release, defaults, header, restored);
  if (status != KEEL_OK) {
    return status;
  }
  config = restored;
  header = keel_log_header{};
  std::memcpy(header.version, release.version, sizeof header.version - 1U);
  header.map_checksum = release.map_checksum;
  used = kConfigurationAt + frame.payload_bytes;
  return KEEL_OK;
}

}  // namespace keel
