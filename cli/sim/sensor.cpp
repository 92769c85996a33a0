#include "sim/sensor.h"

#include <fmt/core.h>

#include "formats/input_error.h"

namespace keel::cli::sim {

void describe_setting(keel_config& config, const char* name, std::initializer_list<double> values) {
  std::uint32_t index = 0;
  if (keel_setting_find(name, &index) != KEEL_OK ||
      keel_config_set(&config, index, values.begin()) != KEEL_OK) {
    throw InputError(fmt::format("the scenario's {} is outside the library's limits", name));
  }
}

}  // namespace keel::cli::sim
