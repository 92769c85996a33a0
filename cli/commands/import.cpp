#include "commands/import.h"

#include <fmt/core.h>

#include "commands/console.h"
#include "formats/input_error.h"
#include "formats/keel_log_writer.h"

namespace keel::cli {

void import_command(const ImportOptions& options) {
  require_not_input(options.input, options.out);
  Input input(options.input);
  KeelLogWriter writer(options.out, input.config());
  std::uint64_t imu_readings = 0;
  std::uint64_t scans = 0;
  std::uint64_t images = 0;
  std::uint64_t wheel_readings = 0;
  while (const std::optional<keel_record> record = input.next()) {
    writer.write(*record);
    imu_readings += record->kind == KEEL_RECORD_IMU ? 1 : 0;
    wheel_readings += record->kind == KEEL_RECORD_WHEEL ? 1 : 0;
    images += record->kind == KEEL_RECORD_IMAGE ? 1 : 0;
    scans += record->kind == KEEL_RECORD_SCAN && record->as.scan.more_slices == 0U ? 1 : 0;
  }
  print_warnings(input.notes());
  if (imu_readings == 0) {
    throw InputError(fmt::format("{}: has no IMU reading{}", input.name(),
                                 options.input.from_s ? " after --from" : ""));
  }
  writer.finish();
  fmt::print("{}: {} IMU readings, {} wheel readings, {} scans and {} images\n",
             options.out.string(), imu_readings, wheel_readings, scans, images);
}

}  // namespace keel::cli
