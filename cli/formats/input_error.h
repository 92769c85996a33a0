#pragma once

#include <stdexcept>

namespace keel::cli {

/// Bad input or usage: exit status 2. The message names the file, the place and the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace keel::cli
