#include <fmt/core.h>

#include <algorithm>

#include "sim/kinematics.h"
#include "sim/lens.h"
#include "sim/random.h"
#include "sim/renderer.h"
#include "sim/sensor.h"

namespace keel::cli::sim {
namespace {

class Camera final : public Sensor {
 public:
  Camera(const Scenario& scenario, std::uint32_t index)
      : scenario_(scenario),
        spec_(scenario.camera),
        T_imu_camera_(transform_of(spec_.in_imu.at(index))),
        renderer_(scenario),
        random_(scenario.seed, index == 0 ? Stream::kLeftCamera : Stream::kRightCamera),
        image_{0, index, spec_.width, spec_.height, {}} {
    const Eigen::Vector2d middle_px(0.5 * spec_.width, 0.5 * spec_.height);
    for (std::uint32_t y = 0; y < spec_.height; ++y) {
      for (std::uint32_t x = 0; x < spec_.width; ++x) {
        const double r2 =
            (Eigen::Vector2d(x, y) - middle_px).squaredNorm() / middle_px.squaredNorm();
        response_.push_back(spec_.gain.at(index) * (1.0 - spec_.vignetting * r2));
      }
    }
  }

  void describe(keel_config& config) const override {
    const auto set = [&](const char* field, std::initializer_list<double> values) {
      describe_setting(config, fmt::format("camera{}.{}", image_.sensor, field).c_str(), values);
    };
    const auto [p, q] = pose_of(T_imu_camera_);
    const auto [fx, fy, cx, cy] = intrinsics_of(spec_);
    const auto& [a, b, c, d] = spec_.distortion;
    const keel_lens lens =
        spec_.projection == Projection::kRadtan ? KEEL_LENS_RADTAN : KEEL_LENS_EQUIDISTANT;
    describe_setting(config, "camera_count", {static_cast<double>(scenario_.camera_count)});
    set("T_imu_camera", {p[0], p[1], p[2], q[0], q[1], q[2], q[3]});
    set("intrinsics", {fx, fy, cx, cy});
    set("distortion", {a, b, c, d});
    set("lens", {static_cast<double>(lens)});
    set("width", {static_cast<double>(spec_.width)});
    set("height", {static_cast<double>(spec_.height)});
  }

  Delivery measure() override {
    const double stamp_s = (static_cast<double>(count_++) + 0.5) / spec_.rate_hz;
    const double time_s = stamp_s + spec_.time_offset_s;
    expose(time_s);
    image_.time_ns = stamp_at(stamp_s);
    const double end_s = time_s + 0.5 * spec_.exposure_s;
    return {image_, end_s, end_s + spec_.delay.least_s + spec_.delay.jitter_s * random_.uniform()};
  }

 private:
  /// Enough instants in the exposure that turning moves the image little between two of them.
  [[nodiscard]] int instants_at(double time_s) const {
    constexpr double kBlurStepPx = 1.5;
    constexpr double kMostInstants = 16.0;
    const double rate_rad_s = kinematics_at(scenario_.motion, time_s).angular_rate_imu_rad_s.norm();
    const double blur_px = rate_rad_s * spec_.exposure_s * spec_.focal_widths * spec_.width;
    return static_cast<int>(std::clamp(std::ceil(blur_px / kBlurStepPx), 1.0, kMostInstants));
  }

  void expose(double middle_s) {
    const int instants = instants_at(middle_s);
    std::vector<double> light(response_.size());
    for (int instant = 0; instant < instants; ++instant) {
      const double time_s = middle_s + spec_.exposure_s * ((instant + 0.5) / instants - 0.5);
      const double weight = scenario_.light(time_s) / instants;
      const std::vector<float>& greys =
          renderer_.render(viewpoint_at(scenario_, time_s) * T_imu_camera_, time_s);
      for (std::size_t i = 0; i < light.size(); ++i) {
        light[i] += weight * greys[i];
      }
    }
    image_.pixels.resize(light.size());
    for (std::size_t i = 0; i < light.size(); ++i) {
      const double grey = response_[i] * light[i] + random_.rough_normal(spec_.noise_sigma_grey);
      image_.pixels[i] = static_cast<std::uint8_t>(std::clamp(grey + 0.5, 0.0, 255.0));
    }
  }

  const Scenario& scenario_;
  const CameraSpec& spec_;
  Eigen::Isometry3d T_imu_camera_;
  Renderer renderer_;
  Random random_;
  std::vector<double> response_;
  Image image_;
  std::uint64_t count_ = 0;
};

}  // namespace

std::unique_ptr<Sensor> make_camera(const Scenario& scenario, std::uint32_t index) {
  return std::make_unique<Camera>(scenario, index);
}

}  // namespace keel::cli::sim
