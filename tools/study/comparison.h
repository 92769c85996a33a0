// What all studies share: one recording, replayed under several settings.
#pragma once

#include <string>
#include <vector>

#include "sim/tables.h"
#include "sim/trial.h"

namespace keel::cli::study {

/// One row of a table.
struct Variant {
  std::string name;
  std::vector<std::string> settings;  ///< As --set takes them.
};

[[nodiscard]] keel_config config_of(keel_config config, const Variant& variant);

}  // namespace keel::cli::study
