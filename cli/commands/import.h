#pragma once

#include <filesystem>

#include "commands/input.h"

namespace keel::cli {

struct ImportOptions {
  InputOptions input;
  std::filesystem::path out;
};

/// Writes the calls that `run` would make as a .keel log. Throws InputError.
void import_command(const ImportOptions& options);

}  // namespace keel::cli
