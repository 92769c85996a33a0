#include "lidar/registration.h"

#include "lidar/geometric_score.h"
#include "lidar/model.h"
#include "lidar/shift_search.h"
#include "support/carved.h"
#include "support/inertial.h"

namespace keel::test {
namespace {

constexpr std::size_t kPoints = 2000;
constexpr RegistrationOptions kIcp{12, true, Kernel::kHuber, 1, 0};

/// A room that was mapped from several places, with its origin at `origin_map_m`.
class Site {
 public:
  explicit Site(const Room& room, const Vec3& origin_map_m = Vec3::Zero())
      : room_(room), T_map_room_(placed(origin_map_m)) {
    map_->clear();
    for (int view = 0; view < 8; ++view) {
      const Isometry3d T_room_imu = weaving(0.1 * view);
      map_->insert(cloud_from(T_room_imu), pose_of(T_map_room_ * T_room_imu));
    }
  }

  /// Registers a new scan from a prior that is wrong by `error`.
  Registration align(const Vec6& error, const RegistrationOptions& options = kIcp) {
    Carved<Registrar> registrar(kPoints);
    const PosePrior prior{truth().plus(error), Mat6::Identity() * 0.04};
    return registrar->align(cloud_from(weaving(1)), *map_, prior, Vec6::Zero(), 0.2, options);
  }

  Vec3 shift_for(const Vec3& error_m) {
    return search_level_shift(cloud_from(weaving(1)), *map_, {truth().q, truth().p + error_m}, 3);
  }

 private:
  Pose truth() const { return pose_of(T_map_room_ * weaving(1)); }

  Cloud cloud_from(const Isometry3d& T_room_imu) {
    const Path parked = [&](double /*time_s*/) { return T_room_imu; };
    points_m_.clear();
    for (const TimedPoint& p : sweep_of<TimedPoint>(room_, parked, 0, random_, kPoints)) {
      if (p.x_m != 0) {
        points_m_.emplace_back(p.x_m, p.y_m, p.z_m);
      }
    }
    return {
        {points_m_.data(), points_m_.size()}, Vec3f::Zero(), static_cast<float>(kRangeSigma_m), 4};
  }

  Room room_;
  Isometry3d T_map_room_;
  Random random_{1};
  Carved<VoxelMap> map_{16384U, kPoints, 0.125};
  std::vector<Vec3f> points_m_;
};

Vec6 prior_error() { return (Vec6() << 0.01, -0.015, 0.03, 0.15, -0.1, 0.05).finished(); }

TEST(Matches, ReduceToTheNormalEquationsOfTheirNumericalJacobians) {
  constexpr int kCount = 37;  // No multiple of any vector width.
  Random random(1);
  const Pose T_local_imu = Pose().plus(random.normals<6>());
  Carved<Matches> matches(std::size_t{kCount + 1});
  PoseInformation expected;
  for (int i = 0; i < kCount; ++i) {
    const Vec3 point_m = random.normals<3>(3);
    const Vec3 normal = random.normals<3>().normalized();
    const double residual_m = random.uniform(-1, 1);
    const double variance_m2 = random.uniform(1, 2);
    const auto distance_m = [&](const Vec6& error) {
      return Vec<1>(normal.dot(T_local_imu.plus(error) * point_m));
    };
    matches->add({point_m.cast<float>(), normal.cast<float>(),
                  static_cast<float>(distance_m(Vec6::Zero())(0) + residual_m),
                  static_cast<float>(variance_m2), 0, true});
    const Vec6 row = numerical_jacobian<1, 6>(distance_m).transpose();
    expected.matrix += row * row.transpose() / variance_m2;
    expected.vector += row * residual_m / variance_m2;
  }
  matches->add({Vec3f::Ones(), Vec3f::UnitX(), 50, 1, 0, true});  // For the gate.
  const ReducedMatches reduced = matches->reduce(T_local_imu, {Kernel::kNone, 0, 1});
  EXPECT_EQ(reduced.inliers, kCount);
  EXPECT_TRUE(is_close(reduced.information.matrix, expected.matrix, 1e-3));
  EXPECT_TRUE(is_close(reduced.information.vector, expected.vector, 1e-4));
}

TEST(Registration, FindsThePoseInARoomAsPreciselyThirtyKilometresOut) {
  for (const Vec3& origin_map_m : {Vec3(0, 0, 0), Vec3(30000.3, -30000.7, 500.1)}) {
    const Registration match = Site(Room(), origin_map_m).align(prior_error());
    EXPECT_TRUE(match.converged);
    EXPECT_GT(match.agreement(), 0.9);
    EXPECT_EQ(match.observability.free_translations() + match.observability.free_rotations(), 0);
    EXPECT_LT(displacement_m(match.solution.offset + prior_error(), 4), 0.003);
  }
}

TEST(Registration, LeavesACorridorsAxisToThePriorAndCorrectsTheRest) {
  Site site(corridor());
  for (const double ndt_weight : {0.0, 0.8}) {
    RegistrationOptions options = kIcp;
    options.ndt_weight = ndt_weight;
    const Registration match = site.align(prior_error(), options);
    EXPECT_EQ(match.observability.free_translations(), 1);
    EXPECT_EQ(match.observability.free_rotations(), 0);
    EXPECT_GT(std::fabs(match.observability.direction[0](3)), 0.999);
    Vec6 expected = -prior_error();
    expected(3) = 0;
    EXPECT_TRUE(is_close(match.solution.offset, expected, 0.003));
  }
}

TEST(Registration, NdtAloneFindsThePose) {
  RegistrationOptions options = kIcp;
  options.ndt_weight = 1;
  const Registration match = Site(Room()).align(prior_error(), options);
  EXPECT_GT(match.ndt_information.trace(), 0);
  EXPECT_LT(displacement_m(match.solution.offset + prior_error(), 4), 0.01);
}

TEST(Registration, MeasuresNothingFarFromTheMap) {
  const Registration match = Site(Room()).align(100 * Vec6::Unit(3));
  EXPECT_EQ(match.agreement(), 0);
  EXPECT_EQ(match.measurement.rank, 0);
  EXPECT_TRUE(is_close(match.solution.offset, Vec6::Zero(), 0));
}

TEST(ShiftSearch, FindsAShiftOfMetresAndInventsNone) {
  const Vec3 error_m(1.7, -1.1, 0);
  EXPECT_TRUE(is_close(Site(Room()).shift_for(error_m), -error_m, 0.2));
  EXPECT_EQ(Site(Room()).shift_for(Vec3::Zero()), Vec3::Zero());
  EXPECT_EQ(Site(corridor()).shift_for({2, 0, 0}), Vec3::Zero());
}

TEST(GeometricScore, TurnsNdtOnInPoorGeometryAndOffOnlyAtALowerScore) {
  GeometricScore score;
  const auto observe = [&](double weakest) {
    Mat6 information = Mat6::Identity();
    information(3, 3) = weakest;
    score.observe(information, Mat6::Zero(), 1);
  };
  double highest_while_off = 0;
  for (int scan = 0; scan < 50; ++scan) {
    observe(1);
    ASSERT_EQ(score.ndt_weight(), 0);
  }
  for (int scan = 0; scan < 5; ++scan) {
    observe(1e-5);
    highest_while_off = score.ndt_weight() == 0 ? score.score() : highest_while_off;
  }
  EXPECT_GT(score.ndt_weight(), 0.9);
  double lowest_while_on = 1;
  for (int scan = 0; scan < 10; ++scan) {
    observe(1);
    lowest_while_on = score.ndt_weight() > 0 ? score.score() : lowest_while_on;
  }
  EXPECT_EQ(score.ndt_weight(), 0);
  EXPECT_LT(lowest_while_on, highest_while_off);
}

TEST(GeometricScore, TurnsNdtOnAfterAFailedRegistration) {
  GeometricScore score;
  score.observe_failure();
  EXPECT_GT(score.ndt_weight(), 0.5);
}

TEST(PercentileScale, StillPlacesValuesAfterMoreThanItsCountersHold) {
  PercentileScale scale(0, 1);
  Random random(2);
  for (int i = 0; i < 300000; ++i) {
    scale.place(i % 2 == 0 ? 2 : random.uniform(2, 6));
  }
  EXPECT_EQ(scale.place(1), 0);
  EXPECT_NEAR(scale.place(3.8), 0.5, 0.05);
  EXPECT_EQ(scale.place(1e9), 1);
}

}  // namespace
}  // namespace keel::test
