// The records that follow a log's header. The contracts are those of keel/log.h.
#pragma once

#include <keel/log.h>

#include <cstddef>
#include <cstdint>

namespace keel {

[[nodiscard]] keel_status write_log_record(const keel_record& record, std::uint8_t* buffer,
                                           std::size_t capacity, std::size_t& written);

[[nodiscard]] keel_status read_log_record(const std::uint8_t* bytes, std::size_t size,
                                          keel_record& record, std::size_t& used);

}  // namespace keel
