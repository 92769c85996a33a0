#pragma once

#include <string>
#include <string_view>

namespace keel::cli {

/// Unpacks one "bz2" stream or "lz4" frame into `out`, and stops early where `packed` does. Throws
/// Malformed for another codec, for damage, and for more than `max_bytes` of output.
void decompress(std::string_view codec, std::string_view packed, std::size_t max_bytes,
                std::string& out);

}  // namespace keel::cli
