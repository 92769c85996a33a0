// Small services for the readers of text.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace keel::cli {

/// The size of a regular file. Throws InputError if there is none.
std::uintmax_t size_of_file(const std::filesystem::path& file);

/// Throws InputError for a file that is missing, unreadable or larger than `max_bytes`.
std::string read_file(const std::filesystem::path& file, std::uintmax_t max_bytes);

std::string lower_case(std::string text);

/// The entry of `words` that is the fewest edits from `word`. `words` is not empty.
std::string nearest_word(const std::string& word, const std::vector<std::string>& words);

/// Exact, with nine decimals.
std::string seconds_text(std::int64_t time_ns);

}  // namespace keel::cli
