#pragma once

#include <filesystem>

#include "commands/input.h"

namespace keel::cli {

struct RunOptions {
  InputOptions input;
  std::filesystem::path out;
};

/// Estimates a trajectory, and writes the results into the folder `out`. Gives the exit status,
/// which is 1 if the replay departs from a digest that the log recorded. Throws InputError.
int run_command(const RunOptions& options);

}  // namespace keel::cli
