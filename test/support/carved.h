#pragma once

#include "base/arena.h"
#include "support/memory.h"

namespace keel::test {

/// An object built on an arena of just the size that it asks for.
template <typename T>
class Carved {
 public:
  template <typename... Arguments>
  explicit Carved(const Arguments&... arguments)
      : memory_(measure(arguments...)), arena_(memory_.data()), object_(arena_, arguments...) {}

  T& operator*() { return object_; }
  T* operator->() { return &object_; }

 private:
  template <typename... Arguments>
  static std::size_t measure(const Arguments&... arguments) {
    Arena ruler;
    const T measured(ruler, arguments...);
    return ruler.used_bytes();
  }

  Memory memory_;
  Arena arena_;
  T object_;
};

}  // namespace keel::test
