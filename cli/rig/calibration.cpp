#include "rig/calibration.h"

#include <fmt/format.h>

#include <Eigen/Geometry>
#include <stdexcept>

#include "formats/input_error.h"

namespace keel::cli {
namespace {

// Admits a rotation that was typed with three decimals.
constexpr double kOrthonormalTolerance = 5e-3;

}  // namespace

keel_config default_config() {
  keel_config config{};
  const keel_status status = keel_config_init(&config);
  if (status != KEEL_OK) {
    throw std::logic_error(keel_status_text(status));
  }
  return config;
}

void calibrate(keel_config& config, const std::string& setting, const std::vector<double>& values,
               const std::string& place) {
  std::uint32_t index = 0;
  keel_setting limits{};
  if (keel_setting_find(setting.c_str(), &index) != KEEL_OK ||
      keel_setting_describe(index, &limits) != KEEL_OK || limits.value_count != values.size()) {
    throw std::logic_error(fmt::format("no setting {} of {} values", setting, values.size()));
  }
  if (keel_config_set(&config, index, values.data()) != KEEL_OK) {
    throw InputError(fmt::format("{} must lie between {} and {}, but is {}", place, limits.min,
                                 limits.max, fmt::join(values, ", ")));
  }
}

std::vector<double> pose_values(const TransformRows& T_a_b, const std::string& place) {
  Eigen::Matrix3d R_a_b;
  for (int row = 0; row < 3; ++row) {
    R_a_b.row(row) = Eigen::RowVector3d(T_a_b[row].data());
  }
  const double error =
      (R_a_b.transpose() * R_a_b - Eigen::Matrix3d::Identity()).cwiseAbs().maxCoeff();
  if (!R_a_b.allFinite() || error > kOrthonormalTolerance) {
    throw InputError(fmt::format(
        "{} is not a rotation: its columns are {:.2g} away from orthonormal", place, error));
  }
  if (R_a_b.determinant() < 0.0) {
    throw InputError(place + " is not a rotation but a reflection: one axis has the wrong sign");
  }
  const Eigen::Quaterniond q = Eigen::Quaterniond(R_a_b).normalized();
  return {T_a_b[0][3], T_a_b[1][3], T_a_b[2][3], q.x(), q.y(), q.z(), q.w()};
}

TransformRows inverse(const TransformRows& T_a_b) {
  TransformRows T_b_a{};
  for (std::size_t row = 0; row < 3; ++row) {
    for (std::size_t column = 0; column < 3; ++column) {
      T_b_a[row][column] = T_a_b[column][row];
      T_b_a[row][3] -= T_a_b[column][row] * T_a_b[column][3];
    }
  }
  return T_b_a;
}

TransformRows compose(const TransformRows& T_a_b, const TransformRows& T_b_c) {
  TransformRows T_a_c{};
  for (std::size_t row = 0; row < 3; ++row) {
    T_a_c[row][3] = T_a_b[row][3];
    for (std::size_t column = 0; column < 4; ++column) {
      for (std::size_t k = 0; k < 3; ++k) {
        T_a_c[row][column] += T_a_b[row][k] * T_b_c[k][column];
      }
    }
  }
  return T_a_c;
}

void add_camera(const std::vector<CameraSetting>& settings, keel_config& config) {
  const std::string prefix = fmt::format("camera{}.", config.camera_count);
  calibrate(config, "camera_count", {config.camera_count + 1.0}, "the number of cameras");
  for (const CameraSetting& setting : settings) {
    calibrate(config, prefix + setting.name, setting.values, setting.place);
  }
  keel_config_fault fault{};
  keel_setting blamed{};
  if (keel_config_check(&config, &fault) != KEEL_ERROR_SETTING ||
      keel_setting_describe(fault.index, &blamed) != KEEL_OK) {
    return;
  }
  for (const CameraSetting& setting : settings) {
    if (prefix + setting.name == blamed.name) {
      throw InputError(fmt::format("{} {}", setting.place, fault.cause));
    }
  }
}

}  // namespace keel::cli
