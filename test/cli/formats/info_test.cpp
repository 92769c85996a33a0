#include "commands/info.h"

#include <sstream>

#include "cli/input_test.h"
#include "formats/keel_log_writer.h"
#include "rig/calibration.h"

namespace keel::cli {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

using LogInfo = InputTest;

TEST_F(LogInfo, GivesChosenSettingsStreamsDigestsAndAnyCut) {
  const std::filesystem::path file = folder / "log.keel";
  keel_config config = default_config();
  calibrate(config, "lidar_count", {1.0}, "test");
  KeelLogWriter writer(file, config);
  for (const std::int64_t time_ns : {1'000'000'000, 1'500'000'000}) {
    writer.write(as_record(keel_imu{time_ns, {}, {}}));
    writer.write(as_record(Scan{time_ns, 0, std::vector<keel_point>(3)}));
  }
  keel_record checkpoint{KEEL_RECORD_CHECKPOINT, {}};
  checkpoint.as.checkpoint = {1'500'000'000, 0xABCU};
  writer.write(checkpoint);
  writer.finish();

  const auto info = [&] {
    std::ostringstream out;
    info_command(file, out);
    return out.str();
  };
  EXPECT_THAT(info(), AllOf(HasSubstr("version " KEEL_VERSION
                                      "\nchosen settings\n  lidar_count=1\nimu: 2 at 2.0 Hz"),
                            HasSubstr("lidar0: 2 at 2.0 Hz"), HasSubstr("points: 6"),
                            HasSubstr("digests: 1, the last 0000000000000abc at 1.500000000 s"),
                            Not(HasSubstr("cut short"))));
  std::filesystem::resize_file(file, std::filesystem::file_size(file) - 4);
  EXPECT_THAT(info(), HasSubstr("cut short"));
}

}  // namespace
}  // namespace keel::cli
