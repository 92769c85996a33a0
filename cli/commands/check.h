#pragma once

#include <filesystem>

#include "commands/golden.h"
#include "commands/input.h"

namespace keel::cli {

struct CheckOptions {
  InputOptions input;
  std::filesystem::path golden;
  /// With neither, the check is exact if the golden is of this version.
  bool exact = false;
  bool tolerant = false;
  Tolerances tolerances;
};

/// Runs the input and compares it with a folder that `run` wrote. Gives the exit status, which is
/// 1 for a difference. Throws InputError.
int check_command(const CheckOptions& options);

}  // namespace keel::cli
