#include "sim/tables.h"

#include <fmt/format.h>

#include <fstream>
#include <sstream>

#include "formats/input_error.h"
#include "formats/staged_file.h"

namespace keel::cli {
namespace {

struct SplitPage {
  std::string before;
  std::string tables;
  std::string after;
};

SplitPage split_page(const std::filesystem::path& page, const std::string& name) {
  std::ostringstream content;
  content << std::ifstream(page).rdbuf();
  const std::string text = content.str();
  const std::string opening = fmt::format("<!-- {} -->", name);
  const std::string closing = fmt::format("<!-- /{} -->", name);
  const std::size_t to = text.find(closing, text.find(opening));
  if (to == std::string::npos) {
    throw InputError(
        fmt::format("{}: cannot find {} followed by {}", page.string(), opening, closing));
  }
  const std::size_t from = text.find(opening) + opening.size();
  return {text.substr(0, from), text.substr(from, to - from), text.substr(to)};
}

}  // namespace

std::string markdown_table(const std::vector<std::vector<std::string>>& rows) {
  std::string text = fmt::format("| {} |\n|---|", fmt::join(rows.front(), " | "));
  for (std::size_t column = 1; column < rows.front().size(); ++column) {
    text += "--:|";
  }
  for (std::size_t row = 1; row < rows.size(); ++row) {
    text += fmt::format("\n| {} |", fmt::join(rows[row], " | "));
  }
  return text + "\n\n";
}

std::string read_tables(const std::filesystem::path& page, const std::string& name) {
  return split_page(page, name).tables;
}

void replace_tables(const std::filesystem::path& page, const std::string& name,
                    const std::string& tables) {
  const SplitPage parts = split_page(page, name);
  StagedFile file(page);
  file.write(fmt::format("{}\n\n{}{}", parts.before, tables, parts.after));
  file.commit();
}

}  // namespace keel::cli
