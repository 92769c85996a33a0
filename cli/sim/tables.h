// The measured tables in the manual's pages.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace keel::cli {

/// A Markdown table and a blank line. The first row is the header; the first column names the rows.
[[nodiscard]] std::string markdown_table(const std::vector<std::vector<std::string>>& rows);

/// What lies between <!-- NAME --> and <!-- /NAME --> in a page. Both throw InputError.
[[nodiscard]] std::string read_tables(const std::filesystem::path& page, const std::string& name);
void replace_tables(const std::filesystem::path& page, const std::string& name,
                    const std::string& tables);

}  // namespace keel::cli
