#include "comparison.h"

#include <fmt/format.h>

#include "commands/settings.h"
#include "sim/simulator.h"

namespace keel::cli::study {

Recording::Recording(const sim::Scenario& scenario) : motion(scenario.motion) {
  sim::Simulator simulator(scenario);
  config = simulator.config();
  while (std::optional<Reading> reading = simulator.next()) {
    readings.push_back(std::move(*reading));
  }
}

keel_config Recording::config_of(const Variant& variant) const {
  keel_config changed = config;
  for (const std::string& setting : variant.settings) {
    apply_setting(setting, changed);
  }
  return changed;
}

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

}  // namespace keel::cli::study
