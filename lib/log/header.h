// The start of a log: signature and configuration. The contracts are those of keel/log.h.
#pragma once

#include <keel/log.h>

#include <cstddef>
#include <cstdint>

namespace keel {

/// `config` has passed keel_config_check().
[[nodiscard]] keel_status write_log_header(const keel_config& config, std::uint64_t map_checksum,
                                           std::uint8_t* buffer, std::size_t capacity,
                                           std::size_t& written);

[[nodiscard]] keel_status read_log_header(const std::uint8_t* bytes, std::size_t size,
                                          keel_log_defaults defaults, keel_log_header& header,
                                          keel_config& config, std::size_t& used);

}  // namespace keel
