#include "formats/euroc_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "formats/input_error.h"
#include "rig/sensors.h"

namespace keel::cli {
namespace {

namespace fs = std::filesystem;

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

EurocTable::EurocTable(const fs::path& file, std::vector<std::string> names)
    : rows_(file), names_(std::move(names)), fields_(names_.size()), field_count_(names_.size()) {
  std::iota(fields_.begin(), fields_.end(), 0);
}

// Titles and headers come before the first stamp. Later, a row without one is a fault.
bool EurocTable::next() {
  while (rows_.next()) {
    const std::vector<std::string>& fields = rows_.fields();
    const std::string& stamp = fields[std::min(fields_.front(), fields.size() - 1)];
    const bool is_data = started_ || parse_table_number(stamp) ||
                         (fields.size() >= field_count_ && stamp.find_first_of("0123456789") == 0);
    if (is_data && !rows_.is_comment()) {
      if (fields.size() != field_count_) {
        rows_.fail(fmt::format("has {} fields, and needs {}", fields.size(), field_count_));
      }
      started_ = true;
      return true;
    }
    if (!started_) {
      read_header();
    }
  }
  return false;
}

void EurocTable::read_header() {
  const std::vector<std::string>& header = rows_.fields();
  std::vector<std::size_t> fields;
  for (const std::string& name : names_) {
    const auto found = std::find_if(header.begin(), header.end(), [&](const std::string& field) {
      return plain_name(field) == name;
    });
    if (found == header.end()) {
      return;
    }
    fields.push_back(static_cast<std::size_t>(found - header.begin()));
  }
  fields_ = fields;
  field_count_ = header.size();
}

// A spreadsheet that saves 1.40364E+18 has destroyed the stamps.
std::int64_t EurocTable::stamp_ns() const {
  constexpr double kLatest_ns = 5e18;
  if (text(0).find_first_not_of("0123456789") != std::string::npos || number(0) > kLatest_ns) {
    rows_.fail(fmt::format("the stamp \"{:.40}\" is not nanoseconds written out in full", text(0)));
  }
  return std::stoll(text(0));
}

double EurocTable::number(std::size_t column) const {
  return static_cast<double>(rows_.number(fields_[column]));
}

const std::string& EurocTable::text(std::size_t column) const {
  return rows_.fields()[fields_[column]];
}

EurocImuRows::EurocImuRows(const fs::path& mav0)
    : table_(mav0 / "imu0" / "data.csv",
             {"timestamp", "wrssx", "wrssy", "wrssz", "arssx", "arssy", "arssz"}) {}

std::optional<keel_imu> EurocImuRows::next() {
  if (!table_.next()) {
    return std::nullopt;
  }
  return keel_imu{table_.stamp_ns(),
                  {table_.number(1), table_.number(2), table_.number(3)},
                  {table_.number(4), table_.number(5), table_.number(6)}};
}

StampedFiles list_euroc_images(const fs::path& camera) {
  StampedFiles images;
  for (EurocTable table(camera / "data.csv", {"timestamp", "filename"}); table.next();) {
    images.stamps_ns.push_back(table.stamp_ns());
    images.files.push_back(camera / "data" / fs::path(table.text(1)).filename());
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
