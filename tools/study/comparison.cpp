#include "comparison.h"

#include "commands/settings.h"

namespace keel::cli::study {

keel_config config_of(keel_config config, const Variant& variant) {
  for (const std::string& setting : variant.settings) {
    apply_setting(setting, config);
  }
  return config;
}

}  // namespace keel::cli::study
