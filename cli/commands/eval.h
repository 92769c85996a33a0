#pragma once

#include <iosfwd>

#include "eval/evaluation.h"

namespace keel::cli {

struct EvalOptions {
  EvaluationOptions evaluation;
  bool json = false;
};

/// `keel eval`. Throws InputError.
void eval_command(const EvalOptions& options, std::ostream& out);

}  // namespace keel::cli
