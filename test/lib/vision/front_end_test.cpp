// From pixels to features, on synthetic images.
#include <gtest/gtest.h>

#include "lib/vision/pictures.h"
#include "vision/coarse_tracking.h"
#include "vision/tracker.h"

namespace keel::vision_test {
namespace {

class Levels : public Carved<Pyramid> {
 public:
  explicit Levels(const Picture& picture) : Carved(picture.width, picture.height) {
    (*this)->build(picture.image());
  }
};

/// Clear of the border, and off the grid of pixels.
std::vector<Vec2f> inner_points() {
  std::vector<Vec2f> points;
  for (int y = 56; y < kHeight - 56; y += 16) {
    for (int x = 56; x < kWidth - 56; x += 16) {
      points.emplace_back(Vec2(x + 0.3, y + 0.6).cast<float>());
    }
  }
  return points;
}

TEST(Pyramid, HalvesByRoundedMeansWhateverTheSizeAndStride) {
  const Picture picture(texture, 203, 101, 13);
  Levels pyramid(picture);
  Image finer = picture.image();
  for (int level = 1; level < kPyramidLevels; ++level) {
    const Image image = pyramid->level(level);
    ASSERT_EQ(image.width, finer.width / 2);
    ASSERT_EQ(image.height, finer.height / 2);
    for (int i = 0; i < image.width * image.height; ++i) {
      const int x = i % image.width;
      const int y = i / image.width;
      const std::uint8_t* block = finer.row(2 * y) + 2 * x;
      ASSERT_EQ(image.row(y)[x],
                (block[0] + block[1] + block[finer.stride] + block[finer.stride + 1] + 2) / 4);
    }
    finer = image;
  }
  EXPECT_EQ(Pyramid::from_level({0, 1}, 2), Vec2f(1.5F, 5.5F));
  EXPECT_EQ(Pyramid::to_level({1.5F, 5.5F}, 2), Vec2f(0, 1));
}

// --------------------------------------------------------------------------------------- Corners

std::vector<Vec2f> corners_of(const Picture& picture, int count, const Picture* mask_picture = {},
                              const std::vector<Vec2f>& taken = {}) {
  Levels pyramid(picture);
  Carved<Mask> mask(picture.width, picture.height);
  if (mask_picture != nullptr) {
    mask->set(mask_picture->image());
  }
  Carved<CornerGrid> grid(picture.width, picture.height, count);
  grid->clear();
  for (const Vec2f& pixel : taken) {
    grid->occupy(pixel);
  }
  const Span<const Vec2f> found = grid->detect(*pyramid, *mask, count);
  return {found.begin(), found.end()};
}

float nearest_px(const Vec2f& pixel, const std::vector<Vec2f>& others) {
  float nearest = 1e9F;
  for (const Vec2f& other : others) {
    nearest = &other == &pixel ? nearest : std::min(nearest, (other - pixel).norm());
  }
  return nearest;
}

TEST(Corners, SpreadOverTheImageApartAndWithRoomForAPatch) {
  const Picture picture(texture);
  for (const int count : {24, 40, 100}) {
    const std::vector<Vec2f> corners = corners_of(picture, count);
    EXPECT_LE(corners.size(), count);
    EXPECT_GE(corners.size(), count * 2 / 3);
    std::array<int, 4> quarters{};
    for (const Vec2f& corner : corners) {
      EXPECT_TRUE(picture.image().holds(corner, Patch::kRadius_px));
      EXPECT_GE(nearest_px(corner, corners), Patch::kRadius_px);
      ++quarters[(2 * corner.x() > kWidth ? 1 : 0) + (2 * corner.y() > kHeight ? 2 : 0)];
    }
    EXPECT_GE(*std::min_element(quarters.begin(), quarters.end()), count / 10);
  }
}

TEST(Corners, KeepClearOfFeaturesAndOfTheMask) {
  const Picture picture(texture);
  const Picture mask([](const Vec2& pixel) { return pixel.x() < 100 ? 0 : 1; });
  const std::vector<Vec2f> taken = corners_of(picture, 24);
  const std::vector<Vec2f> corners = corners_of(picture, 100, &mask, taken);
  EXPECT_GT(corners.size(), 20);
  for (const Vec2f& corner : corners) {
    EXPECT_GT(corner.x(), 99 + 8);
    EXPECT_GE(nearest_px(corner, taken), Patch::kRadius_px);
  }
}

TEST(Corners, AreFoundAtACornerButNotInNoiseOrAlongAnEdge) {
  const Picture edge([](const Vec2& pixel) { return pixel.x() < 100 ? 50 : 200; });
  const Picture corner([](const Vec2& p) { return p.x() < 110 && p.y() < 85 ? 50 : 200; });
  for (const int count : {24, 150}) {
    EXPECT_EQ(corners_of(noise_picture(120, 2, 1), count).size(), 0);
    EXPECT_EQ(corners_of(edge, count).size(), 0);
    const std::vector<Vec2f> found = corners_of(corner, count);
    ASSERT_EQ(found.size(), 1);
    EXPECT_LT((found[0] - Vec2f(109.5F, 84.5F)).norm(), 5);
  }
}

// -------------------------------------------------------------------------------------- Tracking

TEST(CoarseTracking, ComesWithinReachOfAPatchDespiteNewLighting) {
  const Vec2 shift_px(9.3, -6.8);
  Levels from{Picture(texture)};
  Levels to{Picture([&](const Vec2& pixel) { return 0.6 * texture(pixel - shift_px) + 40; })};
  const std::vector<Vec2f> points = inner_points();
  std::size_t reached = 0;
  for (const Vec2f& pixel : points) {
    const std::optional<Vec2f> found =
        track_coarsely(*from, pixel, *to, pixel, kPyramidLevels - 1, 1);
    reached += found && (*found - pixel - shift_px.cast<float>()).norm() < 1 ? 1 : 0;
  }
  EXPECT_GE(reached, points.size() * 95 / 100);
}

TEST(CoarseTracking, GivesNothingWhereThereIsNothingToSee) {
  Levels textured{Picture(texture)};
  Levels blank(noise_picture(90, 0, 1));
  const Vec2f middle(120, 90);
  EXPECT_FALSE(track_coarsely(*blank, middle, *textured, middle, 3, 0));
  EXPECT_FALSE(track_coarsely(*textured, middle, *blank, middle, 3, 0));
  for (const Vec2f& outside : {Vec2f(-50, 90), Vec2f(120, 1e9F), Vec2f(NAN, 90)}) {
    EXPECT_FALSE(track_coarsely(*textured, middle, *textured, outside, 3, 0));
    EXPECT_FALSE(track_coarsely(*textured, outside, *textured, middle, 3, 0));
  }
}

/// Aligns patches from a guess that is a pixel off, and knows nine tenths of the change of shape.
void expect_patches_follow(const Mat2& shape, double gain, float gradient_weight) {
  const Vec2 centre(kWidth / 2.0, kHeight / 2.0);
  const Mat2 undo = shape.inverse();
  const Picture before(texture);
  const Picture after([&](const Vec2& pixel) {
    return gain * (texture(centre + undo * (pixel - centre)) - 120) + 135;
  });
  const Mat2f guessed_shape = (0.9 * shape + 0.1 * Mat2::Identity()).cast<float>();
  const std::vector<Vec2f> points = inner_points();
  const auto count = static_cast<double>(points.size());
  double mean_error_px = 0;
  double mean_gain = 0;
  for (const Vec2f& pixel : points) {
    const Vec2f truth = (centre + shape * (pixel.cast<double>() - centre)).cast<float>();
    Patch patch;
    ASSERT_TRUE(patch.capture(before.image(), pixel, gradient_weight));
    const PatchFit fit = patch.align(after.image(), {truth + Vec2f(0.8F, -0.6F), guessed_shape})
                             .value_or(PatchFit{{}, {}, Mat2f::Zero()});
    EXPECT_GT(fit.likeness.correlation, 0.97);
    EXPECT_GT(weakest_information(fit.information.cast<double>()), 0);
    mean_error_px += (fit.warp.pixel - truth).norm() / count;
    mean_gain += fit.likeness.gain / count;
  }
  EXPECT_LT(mean_error_px, 0.08);
  EXPECT_NEAR(mean_gain, gain, 0.05);
}

TEST(Patch, FollowsAffineWarpsThroughChangesOfGainAndOffset) {
  Mat2 shear;
  shear << 1.1, 0.2, 0, 0.9;
  const Mat2 same = Mat2::Identity();
  for (const Mat2& shape : {same, Eigen::Rotation2Dd(0.4).toRotationMatrix(), Mat2(1.3 * same),
                            Mat2(0.8 * same), shear}) {
    for (const float gradient_weight : {0.0F, 1.0F}) {
      SCOPED_TRACE(testing::Message() << shape << "\nweight " << gradient_weight);
      expect_patches_follow(shape, 1, gradient_weight);
      expect_patches_follow(shape, 0.5, gradient_weight);
    }
  }
}

TEST(Patch, RefusesBlankPlacesAndTheBorder) {
  const Picture picture(texture);
  const Picture blank = noise_picture(90, 0.5, 1);
  Patch patch;
  EXPECT_FALSE(patch.capture(blank.image(), {100, 100}, 0));
  EXPECT_FALSE(patch.capture(picture.image(), {Patch::kRadius_px - 0.1F, 100}, 0));
  ASSERT_TRUE(patch.capture(picture.image(), {Patch::kRadius_px, 100}, 0));
  EXPECT_FALSE(patch.align(noise_picture(90, 0, 1).image(), {{100, 100}}));
  EXPECT_FALSE(patch.align(picture.image(), {{2, 100}}));
  EXPECT_FALSE(patch.align(picture.image(), {{NAN, 100}}));
  EXPECT_FALSE(patch.align(picture.image(), {{100, 100}, Mat2f::Constant(NAN)}));
}

TEST(Patch, AnEdgeInformsOnlyAcrossItself) {
  const Picture edge([](const Vec2& pixel) { return 120 + 80 * std::tanh((pixel.x() - 100) / 2); });
  Patch patch;
  ASSERT_TRUE(patch.capture(edge.image(), {100, 100}, 0));
  const PatchFit fit =
      patch.align(edge.image(), {{100.5F, 100}}).value_or(PatchFit{{}, {}, Mat2f::Zero()});
  EXPECT_LT((fit.warp.pixel - Vec2f(100, 100)).norm(), 0.05);
  EXPECT_GT(fit.information(0, 0), 1000 * fit.information(1, 1));
}

// ---------------------------------------------------------------------------------------- Stereo

View view_at(const Vec2f& pixel, const Camera& camera) {
  return View::at({pixel}, camera).value_or(View{});
}

TEST(Stereo, SearchFindsTheDepthOnAnUnrectifiedPair) {
  const CameraRig rig = stereo_rig();
  const StereoRig stereo(rig[0], rig[1]);
  for (const double x_m : {-5.0, 0.0, 1.5}) {
    const Pose pose{Quat::Identity(), {x_m, 0, 0}};
    Levels left(wall_picture(rig[0], pose, 1));
    Levels right(wall_picture(rig[1], pose, 2));
    const double truth = 1 / (kWall_m - (pose * rig[0].T_imu_camera).p.x());
    std::size_t found = 0;
    for (const Vec2f& pixel : inner_points()) {
      if (const std::optional<double> got = stereo.search(view_at(pixel, rig[0]), *left, *right)) {
        EXPECT_LT(std::fabs(stereo.disparity_px(*got - truth)), 1.5) << x_m;
        ++found;
      }
    }
    EXPECT_GE(found, inner_points().size() * 2 / 3) << x_m;
  }
}

TEST(Stereo, SearchRefusesARepeatingPattern) {
  CameraRig rig = stereo_rig();
  rig[0].distortion.setZero();
  rig[1] = rig[0];
  rig[1].T_imu_camera.p.y() -= 0.1;
  const StereoRig stereo(rig[0], rig[1]);
  Random random(1);
  const auto fence = [&](const Vec2& pixel) {
    return 120 + 60 * std::sin(pixel.x() * M_PI / 8) + 2 * random.normal();
  };
  Levels left{Picture(fence)};
  Levels right{Picture(fence)};
  std::size_t found = 0;
  for (const Vec2f& pixel : inner_points()) {
    found += stereo.search(view_at(pixel, rig[0]), *left, *right) ? 1 : 0;
  }
  EXPECT_LE(found, inner_points().size() / 10);
}

TEST(Stereo, FitSeparatesDepthFromEpipolarError) {
  const CameraRig rig = stereo_rig();
  const StereoRig stereo(rig[0], rig[1]);
  const View left = view_at({90, 120}, rig[0]);
  const Vec2f right_px = stereo.to_right(left, 0.4).value_or(Warp{}).pixel;
  const StereoFit exact = stereo.fit(left, view_at(right_px, rig[1]));
  EXPECT_NEAR(exact.inverse_depth, 0.4, 1e-5);
  EXPECT_NEAR(exact.epipolar_px, 0, 1e-4);
  EXPECT_NEAR(stereo.fit(left, view_at(right_px + Vec2f(0, 2), rig[1])).epipolar_px, 2, 0.1);
}

// ----------------------------------------------------------------------------- Outliers and risk

TEST(Consensus, SetsApartAThirdOfOutliersDespiteAWrongExpectation) {
  constexpr double kInlier_rad = 0.003;
  const Vec3 travel_m(0.1, -0.03, 0.05);
  for (int count = 24; count <= 90; ++count) {
    Random random(count);
    std::vector<RayPair> pairs;
    std::vector<bool> outlier;
    for (int i = 0; i < count; ++i) {
      const Vec3 point_m = to_ray(random.normals<2>(0.3)) * random.uniform(1, 4);
      const Vec3 off_plane = travel_m.cross(point_m).normalized();
      outlier.push_back(i % 3 == 1);
      const double error_rad = outlier.back() ? random.uniform(0.02, 0.1) : 1e-4 * random.normal();
      pairs.push_back({point_m.normalized(),
                       ((point_m + travel_m).normalized() + error_rad * off_plane).normalized()});
    }
    std::vector<double> errors_rad(count);
    epipolar_consensus(span_of(pairs), Vec3::UnitY(), kInlier_rad, span_of(errors_rad));
    int wrong = 0;
    for (int i = 0; i < count; ++i) {
      wrong += (errors_rad[i] > kInlier_rad) == outlier[i] ? 0 : 1;
    }
    EXPECT_EQ(wrong, 0) << "of " << count;
  }
}

TEST(Consensus, AcceptsEverythingAtRest) {
  std::vector<RayPair> pairs(10, {Vec3::UnitZ(), Vec3::UnitZ()});
  std::vector<double> errors_rad(pairs.size(), 1);
  epipolar_consensus(span_of(pairs), Vec3::Zero(), 0.003, span_of(errors_rad));
  EXPECT_EQ(errors_rad, std::vector<double>(pairs.size(), 0));
}

TEST(Risk, GrowsWithEachSymptomAndIsForgivenWithAge) {
  const Symptoms typical{4, 1, 0.2, -1, 0.3};
  std::vector<Symptoms> frame(20, typical);
  frame[3] = {90, 90, 90, 90, 90};
  std::vector<double> scratch(frame.size());
  const RiskScale scale(span_of(frame), span_of(scratch));
  EXPECT_EQ(scale.quality(typical, 0), 1);
  EXPECT_EQ(scale.quality(kNoSymptoms, 0), 1);
  EXPECT_NEAR(scale.quality(frame[3], 0), 0, 1e-9);
  for (int kind = 0; kind < kSymptoms; ++kind) {
    Symptoms ill = typical;
    ill[kind] += 2;
    EXPECT_LT(scale.quality(ill, 0), scale.quality(ill, 50));
    EXPECT_LT(scale.quality(ill, 50), 1);
  }
  EXPECT_EQ(risk_multiplier(1), 1);
  EXPECT_GT(risk_multiplier(0.5), 1);
}

TEST(Exposure, TellsATexturedFrameFromDarknessGlareAndFog) {
  const Exposure good = judge_exposure(*Levels(Picture(texture)));
  EXPECT_FALSE(good.blank);
  EXPECT_LE(good.quality, 1);
  for (const double grey : {5.0, 128.0, 255.0}) {
    const Exposure bad = judge_exposure(*Levels(noise_picture(grey, 3, 1)));
    EXPECT_TRUE(bad.blank);
    EXPECT_GE(bad.quality, 0);
    EXPECT_LT(bad.quality, good.quality - 0.3);
  }
}

// ---------------------------------------------------------------------------- The whole tracker

class WallTracker : public testing::Test {
 protected:
  static constexpr int kFeatures = 60;

  WallTracker() { tracker_->clear(); }

  TrackingReport look(const Pose& T_world_imu, int seed) {
    const Pose T_world_left = T_world_imu * rig_[0].T_imu_camera;
    const Picture left = wall_picture(rig_[0], T_world_imu, seed);
    const Picture right = wall_picture(rig_[1], T_world_imu, seed + 1000);
    const Pose T_now_before = T_world_left.inverse() * T_world_left_;
    T_world_left_ = T_world_left;
    return tracker_->track({left.image(), right.image()}, T_now_before);
  }

  CameraRig rig_ = stereo_rig();
  Carved<Tracker> tracker_{rig_, TrackerOptions{kFeatures, 0.3, true, true, true, true}};
  Pose T_world_left_;
};

TEST_F(WallTracker, EachSlotStaysOnItsPointInBothCameras) {
  std::array<std::optional<Vec3>, kFeatures> points_m;
  double sum_px = 0;
  int followed = 0;
  for (int frame = 0; frame < 15; ++frame) {
    const Pose pose{so3_exp(frame * Vec3(0.03, 0.004, -0.01)), frame * Vec3(0.04, 0.03, -0.01)};
    const TrackingReport report = look(pose, frame);
    EXPECT_GT(report.stereo, report.tracks * 2 / 3);
    for (int slot = 0; slot < kFeatures; ++slot) {
      const Feature& feature = tracker_->features()[slot];
      std::optional<Vec3>& point_m = points_m[slot];
      if (feature.cameras == 0) {
        point_m.reset();
      } else if (!point_m) {
        point_m = wall_point_m(rig_[0], pose, rig_[0].project(feature.sightings[0].plane).pixel);
      } else {
        const int camera = feature.cameras - 1;
        const Vec3 seen_m = (pose * rig_[camera].T_imu_camera).inverse() * *point_m;
        const double error_px =
            kFocal_px * (feature.sightings[camera].plane - seen_m.head<2>() / seen_m.z()).norm();
        EXPECT_LT(error_px, 1);
        sum_px += error_px;
        ++followed;
      }
    }
  }
  EXPECT_GT(followed, 14 * kFeatures / 2);
  EXPECT_LT(sum_px / followed, 0.15);
}

TEST_F(WallTracker, AFrozenFrameEndsEveryTrackAndTheNextLiveOneStartsAnew) {
  EXPECT_GT(look({}, 1).tracks, 0);
  const TrackingReport frozen = look({}, 1);
  EXPECT_EQ(frozen.tracks, 0);
  EXPECT_EQ(frozen.quality[0], 0);
  EXPECT_GT(look({}, 2).tracks, 0);
}

}  // namespace
}  // namespace keel::vision_test
