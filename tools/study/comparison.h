// What all studies share: one recording, replayed under several settings.
#pragma once

#include <string>
#include <vector>

#include "formats/source.h"
#include "sim/scenario.h"

namespace keel::cli::study {

/// One row of a table.
struct Variant {
  std::string name;
  std::vector<std::string> settings;  ///< As --set takes them.
};

/// A scenario, simulated once.
struct Recording {
  explicit Recording(const sim::Scenario& scenario);

  [[nodiscard]] keel_config config_of(const Variant& variant) const;

  keel_config config{};
  sim::Motion motion;
  std::vector<Reading> readings;
};

/// A Markdown table and a blank line. The first row is the header; the first column names the rows.
[[nodiscard]] std::string markdown_table(const std::vector<std::vector<std::string>>& rows);

}  // namespace keel::cli::study
