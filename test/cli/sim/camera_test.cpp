#include <gtest/gtest.h>

#include "sim/lens.h"
#include "sim/simulator.h"
#include "sim/trial.h"
#include "sim/world.h"

namespace keel::cli::sim {
namespace {

Scenario small_stereo(const std::string& name, double duration_s) {
  Scenario scenario = make_scenario(name);
  scenario.duration_s = duration_s;
  scenario.lidar_count = 0;
  scenario.camera_count = 2;
  scenario.camera.width = 160;
  scenario.camera.height = 100;
  return scenario;
}

Image first_left_image(Scenario scenario) {
  scenario.camera_count = 1;
  scenario.camera.noise_sigma_grey = 0.0;
  return std::get<Image>(make_camera(scenario, 0)->measure().reading);
}

double mean_step_grey(const Image& image) {
  double sum = 0.0;
  for (std::size_t i = 1; i < image.pixels.size(); ++i) {
    sum += std::abs(image.pixels[i] - image.pixels[i - 1]);
  }
  return sum / static_cast<double>(image.pixels.size());
}

TEST(Lens, ARadtanRayLandsOnItsPixelByBrownsFormula) {
  const CameraSpec spec;
  const auto [fx, fy, cx, cy] = intrinsics_of(spec);
  const auto [k1, k2, p1, p2] = spec.distortion;
  const Eigen::Vector3d ray = ray_through(spec, 3.0, 230.0);
  const double x = ray.x() / ray.z();
  const double y = ray.y() / ray.z();
  const double r2 = x * x + y * y;
  const double radial = 1 + k1 * r2 + k2 * r2 * r2;
  EXPECT_NEAR(cx + fx * (x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x)), 3.0, 1e-5);
  EXPECT_NEAR(cy + fy * (y * radial + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y), 230.0, 1e-5);
}

TEST(Lens, AnEquidistantRaysAngleFollowsItsPixelsRadius) {
  CameraSpec spec;
  spec.projection = Projection::kEquidistant;
  spec.distortion = {0.02, 0.0, 0.0, 0.0};
  const auto [fx, fy, cx, cy] = intrinsics_of(spec);
  EXPECT_NEAR(std::acos(ray_through(spec, cx + fx * 1.2 * (1 + 0.02 * 1.44), cy).z()), 1.2, 1e-8);
  EXPECT_EQ(ray_through(spec, cx, cy), Eigen::Vector3d::UnitZ());
}

TEST(World, AMovingSolidCarriesItsPaintAndMeetsBothKindsOfRay) {
  World world({{Shape::kBox, {2, 2, 2}, {{5, 0, 0}, {}}, {1.0, 0.5, 0.0}, 4.0}});
  world.move_to(1.0);
  world.aim(Eigen::Isometry3d::Identity(), 10.0);
  EXPECT_DOUBLE_EQ(world.range_m({1.0, 0.0}), 5.0);
  world.aim_cone(Eigen::Isometry3d::Identity(), Eigen::Vector3d::UnitX(), 0.01);
  const Spot spot = world.spot(Eigen::Vector3d::UnitX()).value();
  EXPECT_DOUBLE_EQ(spot.range_m, 5.0);
  EXPECT_EQ(spot.place_m, Eigen::Vector2d(-0.5, 0.0));
}

TEST(World, CullingToAConeLosesNoSurface) {
  World world(make_scenario("street").solids);
  const Eigen::Isometry3d T_world_eye(Eigen::Translation3d(150.0, 0.0, 1.0));
  for (int step = 0; step < 600; ++step) {
    const Eigen::AngleAxisd turn(0.01 * step, Eigen::Vector3d::UnitZ());
    world.aim(T_world_eye * turn, 1e3);
    const double range_m = world.range_m({1.0, 0.0});
    world.aim_cone(T_world_eye * turn, Eigen::Vector3d(1.0, 0.04, 0.02).normalized(), 0.05);
    const std::optional<Spot> spot = world.spot(Eigen::Vector3d::UnitX());
    ASSERT_DOUBLE_EQ(spot ? spot->range_m : std::numeric_limits<double>::infinity(), range_m);
  }
}

TEST(Camera, AnImageIsCloseToTheMeanOfAFinerOne) {
  constexpr std::uint32_t kFiner = 5;
  Scenario scenario = small_stereo("room", 1.0);
  const Image coarse = first_left_image(scenario);
  scenario.camera.width *= kFiner;
  scenario.camera.height *= kFiner;
  const Image fine = first_left_image(scenario);
  double error = 0.0;
  for (std::uint32_t y = 1; y < coarse.height; ++y) {
    for (std::uint32_t x = 1; x < coarse.width; ++x) {
      double sum = 0.0;
      for (std::uint32_t i = 0; i < kFiner * kFiner; ++i) {
        sum +=
            fine.pixels[(kFiner * y + i / kFiner - 2) * fine.width + kFiner * x + i % kFiner - 2];
      }
      error += std::abs(sum / (kFiner * kFiner) - coarse.pixels[y * coarse.width + x]);
    }
  }
  // Less than a shift of half a pixel would cost.
  EXPECT_LT(error / static_cast<double>(coarse.pixels.size()), 0.5 * mean_step_grey(coarse));
}

TEST(Camera, ALongExposureBlursATurningCamerasImage) {
  Scenario scenario = small_stereo("moving", 1.0);
  const double sharp = mean_step_grey(first_left_image(scenario));
  scenario.camera.exposure_s = 0.1;
  EXPECT_LT(mean_step_grey(first_left_image(scenario)), 0.8 * sharp);
}

TEST(Trial, ForeseeingChangesNoLaterState) {
  const Scenario scenario = small_stereo("moving", 2.0);
  Simulator simulator(scenario);
  Trial trial(simulator.config());
  std::size_t foreseen = 0;
  while (const std::optional<Reading> reading = simulator.next()) {
    if (const auto* imu = std::get_if<keel_imu>(&*reading)) {
      foreseen += trial.foresee({*imu}).size();
    }
    trial.push(*reading);
  }
  EXPECT_GT(foreseen, 0U);
  EXPECT_EQ(trial.finish(scenario.motion).metrics.ate_m.rmse,
            run_scenario(scenario).metrics.ate_m.rmse);
}

}  // namespace
}  // namespace keel::cli::sim
