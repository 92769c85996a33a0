// Stands in for the readers when they are left out of the build.
#include "formats/input_error.h"
#include "formats/open.h"

namespace keel::cli {

std::unique_ptr<Source> open_source(const std::filesystem::path& input,
                                    const SourceOptions& /*options*/) {
  throw InputError(input.string() +
                   ": not a .keel log, and this build reads no other format "
                   "(KEEL_FOREIGN_FORMATS=OFF)");
}

}  // namespace keel::cli
