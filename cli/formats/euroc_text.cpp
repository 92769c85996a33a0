#include "formats/euroc_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "formats/input_error.h"
#include "rig/sensors.h"

namespace keel::cli {
namespace {

namespace fs = std::filesystem;

// Titles and headers come before the first row that begins with a number. Later, such a row is a
// fault.
bool next_euroc_row(TextRows& rows, bool started) {
  while (rows.next()) {
    if (!rows.is_comment() && (started || parse_table_number(rows.fields().front()))) {
      return true;
    }
  }
  return false;
}

// A spreadsheet that saves 1.40364E+18 has destroyed the stamps.
std::int64_t euroc_stamp_ns(const TextRows& rows) {
  constexpr long double kLatest_ns = 5e18L;
  const std::string& text = rows.fields().front();
  if (text.find_first_not_of("0123456789") != std::string::npos || rows.number(0) > kLatest_ns) {
    rows.fail(fmt::format("the stamp \"{:.40}\" is not nanoseconds written out in full", text));
  }
  return std::stoll(text);
}

keel_config read_sensor_yamls(const fs::path& mav0, std::uint32_t cameras) {
  keel_config config = default_config();
  const Section imu = Section::load(mav0 / "imu0" / "sensor.yaml", Section::kAnyKeys);
  read_imu_noise(imu, config);
  const TransformRows T_imu_body = inverse(imu.transform("T_BS"));
  const std::vector<double> body = pose_values(T_imu_body, imu.place("T_BS"));
  calibrate(config, "T_imu_base", body, imu.place("T_BS"));
  for (std::uint32_t index = 0; index < cameras; ++index) {
    const Section camera =
        Section::load(mav0 / fmt::format("cam{}", index) / "sensor.yaml", Section::kAnyKeys);
    add_camera(camera, compose(T_imu_body, camera.transform("T_BS")), "T_BS", config);
  }
  return config;
}

keel_config read_kalibr_yamls(const fs::path& folder, std::uint32_t cameras) {
  keel_config config = default_config();
  read_imu_noise(Section::load(folder / "imu_config.yaml", Section::kAnyKeys), config);
  for (std::uint32_t index = 0; index < cameras; ++index) {
    const Section camera = Section::load(folder / "camchain.yaml", Section::kAnyKeys)
                               .section(fmt::format("cam{}", index), Section::kAnyKeys);
    add_camera(camera, inverse(camera.transform("T_cam_imu")), "T_cam_imu", config);
    if (const std::string key = "timeshift_cam_imu"; camera.has(key)) {
      calibrate(config, fmt::format("camera{}.time_offset_s", index), {camera.number(key)},
                camera.place(key));
    }
  }
  return config;
}

}  // namespace

std::optional<keel_imu> EurocImuRows::next() {
  if (!next_euroc_row(rows_, started_)) {
    return std::nullopt;
  }
  started_ = true;
  constexpr std::size_t kColumns = 7;
  if (rows_.fields().size() != kColumns) {
    rows_.fail(fmt::format("has {} fields; expected a stamp, 3 angular rates and 3 accelerations",
                           rows_.fields().size()));
  }
  keel_imu reading{};
  reading.time_ns = euroc_stamp_ns(rows_);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    reading.angular_rate_rad_s[axis] = static_cast<double>(rows_.number(1 + axis));
    reading.specific_force_m_s2[axis] = static_cast<double>(rows_.number(4 + axis));
  }
  return reading;
}

StampedFiles list_euroc_images(const fs::path& camera) {
  StampedFiles images;
  TextRows rows(camera / "data.csv");
  while (next_euroc_row(rows, !images.files.empty())) {
    if (rows.fields().size() != 2) {
      rows.fail(
          fmt::format("has {} fields; expected a stamp and a file name", rows.fields().size()));
    }
    images.stamps_ns.push_back(euroc_stamp_ns(rows));
    images.files.push_back(camera / "data" / fs::path(rows.fields()[1]).filename());
  }
  if (images.files.empty()) {
    throw InputError((camera / "data.csv").string() + ": lists no images");
  }
  return images;
}

keel_config read_euroc_calibration(const fs::path& mav0, std::uint32_t cameras) {
  const fs::path dso = (fs::absolute(mav0) / ".." / "dso").lexically_normal();
  std::error_code absent;
  if (!exists(mav0 / "imu0" / "sensor.yaml", absent) && exists(dso, absent)) {
    return read_kalibr_yamls(dso, cameras);
  }
  return read_sensor_yamls(mav0, cameras);
}

}  // namespace keel::cli
