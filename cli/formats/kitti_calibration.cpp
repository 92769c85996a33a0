#include "formats/kitti_calibration.h"

#include <fmt/core.h>

#include "formats/kitti_text.h"
#include "rig/calibration.h"

namespace keel::cli {
namespace {

namespace fs = std::filesystem;

fs::path kitti_calibration_file(const fs::path& drive, const std::string& name) {
  return (fs::absolute(drive) / ".." / ("calib_" + name + ".txt")).lexically_normal();
}

}  // namespace

void calibrate_kitti_lidar(const fs::path& drive, keel_config& config) {
  const fs::path file = kitti_calibration_file(drive, "imu_to_velo");
  const TransformRows T_lidar_imu = read_kitti_transform(file);
  calibrate(config, "lidar0.T_imu_lidar", pose_values(inverse(T_lidar_imu), file.string() + ": R"),
            file.string() + ": T");
}

// Every rectified camera has the axes of rectified camera 0, and P = K [I | t] says where it is.
void add_kitti_camera(const fs::path& drive, keel_config& config) {
  const fs::path file = kitti_calibration_file(drive, "cam_to_cam");
  const std::string size_label = fmt::format("S_rect_{:02}", config.camera_count);
  const std::string projection_label = fmt::format("P_rect_{:02}", config.camera_count);
  const std::vector<double> size = read_kitti_numbers(file, size_label, 2);
  const std::vector<double> P = read_kitti_numbers(file, projection_label, 12);
  const std::vector<double> R = read_kitti_numbers(file, "R_rect_00", 9);
  const TransformRows T_camera_raw0{{{R[0], R[1], R[2], (P[3] - P[2] * P[11]) / P[0]},
                                     {R[3], R[4], R[5], (P[7] - P[6] * P[11]) / P[5]},
                                     {R[6], R[7], R[8], P[11]}}};
  const TransformRows T_raw0_imu =
      compose(read_kitti_transform(kitti_calibration_file(drive, "velo_to_cam")),
              read_kitti_transform(kitti_calibration_file(drive, "imu_to_velo")));
  const std::string size_place = file.string() + ": " + size_label;
  const std::string projection_place = file.string() + ": " + projection_label;
  const std::string rotation_place =
      file.string() + ": R_rect_00, with R of calib_velo_to_cam.txt and calib_imu_to_velo.txt,";
  add_camera(
      {{"width", {size[0]}, size_place},
       {"height", {size[1]}, size_place},
       {"intrinsics", {P[0], P[5], P[2], P[6]}, projection_place},
       {"T_imu_camera", pose_values(inverse(compose(T_camera_raw0, T_raw0_imu)), rotation_place),
        projection_place}},
      config);
}

}  // namespace keel::cli
