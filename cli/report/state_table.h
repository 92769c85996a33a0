// The columns of states.csv.
#pragma once

#include <string>
#include <vector>

#include "report/results.h"

namespace keel::cli {

struct StateField {
  std::string name;
  std::string text;  ///< A number reads back to the same bits.
};

[[nodiscard]] std::vector<StateField> state_fields(const StateRow& row);

/// The header (`&StateField::name`) or a row (`&StateField::text`), with its line end.
[[nodiscard]] std::string csv_line(const std::vector<StateField>& fields,
                                   std::string StateField::*part);

}  // namespace keel::cli
