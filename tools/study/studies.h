// Each study returns its Markdown tables. main.cpp lists them by name.
#pragma once

#include <string>

namespace keel::cli::study {

[[nodiscard]] std::string ablation();

}  // namespace keel::cli::study
