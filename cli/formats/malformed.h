#pragma once

#include <stdexcept>

namespace keel::cli {

/// Says what is wrong with some bytes. Whoever knows their file and place makes it an InputError.
class Malformed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace keel::cli
