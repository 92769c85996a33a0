#pragma once

#include <filesystem>
#include <iosfwd>

namespace keel::cli {

/// `keel info`: what a recording holds. Throws InputError.
void info_command(const std::filesystem::path& input, std::ostream& out);

}  // namespace keel::cli
