// Puts what a rig file or a data set says about its sensors into a keel_config.
#pragma once

#include <keel/keel.h>

#include <array>
#include <string>
#include <vector>

namespace keel::cli {

/// The top three rows of a homogeneous transform.
using TransformRows = std::array<std::array<double, 4>, 3>;

/// The library's defaults.
keel_config default_config();

/// Chooses a setting. Outside its limits, throws an InputError that begins with `place`.
void calibrate(keel_config& config, const std::string& setting, const std::vector<double>& values,
               const std::string& place);

/// As x, y, z, qx, qy, qz, qw. Unless the rows hold a rotation, throws an InputError that begins
/// with `place`.
std::vector<double> pose_values(const TransformRows& T_a_b, const std::string& place);

/// T_b_a, given that the rows hold a rotation.
TransformRows inverse(const TransformRows& T_a_b);

/// T_a_c.
TransformRows compose(const TransformRows& T_a_b, const TransformRows& T_b_c);

struct CameraSetting {
  std::string name;  ///< Without the camera's prefix, such as "intrinsics".
  std::vector<double> values;
  std::string place;
};

/// Describes the next camera. If the library refuses a setting, alone or with the others, throws
/// an InputError that begins with that setting's place.
void add_camera(const std::vector<CameraSetting>& settings, keel_config& config);

}  // namespace keel::cli
