#include <array>
#include <limits>

#include "math/chi_square.h"
#include "math/elementary.h"
#include "math/robust.h"
#include "math/simd.h"
#include "math/so3.h"
#include "support/numeric.h"

namespace keel::test {
namespace {

constexpr double kFewUlps = 4 * std::numeric_limits<double>::epsilon();

/// Zero, both sides of the switch to a series, and nearly a half turn.
constexpr std::array kAngles_rad{0.0, 1e-9, 0.00999, 0.01001, 0.5, 2.0, 3.14};

TEST(Elementary, SineAndCosineMatchLibmUpToAMillionRadians) {
  Random random(1);
  for (int i = 0; i < 20000; ++i) {
    const double angle = random.uniform(-1, 1) * std::pow(10, random.uniform(-3, 6));
    ASSERT_NEAR(sin_cos(angle).sin, std::sin(angle), kFewUlps) << angle;
    ASSERT_NEAR(sin_cos(angle).cos, std::cos(angle), kFewUlps) << angle;
  }
  EXPECT_TRUE(std::isnan(sin_cos(1.1e6).sin));
  EXPECT_TRUE(std::isnan(sin_cos(NAN).cos));
}

TEST(Elementary, ArctangentMatchesLibmInEveryQuadrantAndOnTheAxes) {
  Random random(2);
  for (int i = 0; i < 20000; ++i) {
    const Vec2 p = random.normals<2>();
    const double expected = std::atan2(p.y(), p.x());
    ASSERT_NEAR(arctan2(p.y(), p.x()), expected, kFewUlps * std::fabs(expected));
  }
  for (const double y : {-1.0, 0.0, 1.0}) {
    for (const double x : {-1.0, 0.0, 1.0}) {
      EXPECT_DOUBLE_EQ(arctan2(y, x), std::atan2(y, x));
    }
  }
}

TEST(Elementary, ExponentialAndLogarithmMatchLibmOverTheirRange) {
  Random random(3);
  for (int i = 0; i < 20000; ++i) {
    const double x = random.uniform(-700, 700) * std::pow(10, random.uniform(-5, 0));
    const double y = std::exp(x);
    ASSERT_NEAR(exponential(x), y, kFewUlps * y) << x;
    ASSERT_NEAR(logarithm(y), std::log(y), kFewUlps * std::fabs(x)) << y;
  }
  EXPECT_EQ(exponential(INFINITY), exponential(700));
  EXPECT_EQ(exponential(-1e9), exponential(-700));
  EXPECT_TRUE(std::isnan(exponential(NAN)));
}

TEST(Elementary, SmoothStepRisesOnlyBetweenItsLimits) {
  EXPECT_EQ(smooth_step(1, 2, 4), 0);
  EXPECT_EQ(smooth_step(3, 2, 4), 0.5);
  EXPECT_EQ(smooth_step(5, 2, 4), 1);
  EXPECT_LT(smooth_step(2.01, 2, 4), 1e-4);
}

TEST(ChiSquare, QuantilesAreAsCloseToTheTablesAsStated) {
  const std::array confidences{kConfidence80, kConfidence95, kConfidence99, kConfidence999};
  const std::array one{1.642, 3.841, 6.635, 10.828};
  const std::array seven{9.803, 14.067, 18.475, 24.322};
  const std::array hundred{111.667, 124.342, 135.807, 149.449};
  for (std::size_t i = 0; i < confidences.size(); ++i) {
    EXPECT_NEAR(chi_square_quantile(1, confidences[i]) / one[i], 1, 0.031);
    EXPECT_NEAR(chi_square_quantile(7, confidences[i]) / seven[i], 1, 0.01);
    EXPECT_NEAR(chi_square_quantile(100, confidences[i]) / hundred[i], 1, 0.01);
  }
}

TEST(Robust, HuberBoundsAnOutliersPullAndCauchyLetsGo) {
  EXPECT_EQ(robust_weight(Kernel::kNone, 100.0F), 1);
  EXPECT_EQ(robust_weight(Kernel::kHuber, 0.0F), 1);
  EXPECT_EQ(robust_weight(Kernel::kHuber, kHuberWidth), 1);
  EXPECT_FLOAT_EQ(100 * robust_weight(Kernel::kHuber, 100.0F), kHuberWidth);
  EXPECT_FLOAT_EQ(robust_weight(Kernel::kCauchy, kCauchyWidth), 0.5F);
  EXPECT_LT(100 * robust_weight(Kernel::kCauchy, 100.0F), 0.1F);
}

TEST(Robust, EachLaneHasTheBitsOfTheScalar) {
  Floats sigmas{};
  for (std::size_t lane = 0; lane < kFloatLanes; ++lane) {
    sigmas[lane] = 0.7F * static_cast<float>(lane);
  }
  for (const Kernel kernel : {Kernel::kNone, Kernel::kHuber, Kernel::kCauchy}) {
    const Floats weights = robust_weight(kernel, sigmas);
    for (std::size_t lane = 0; lane < kFloatLanes; ++lane) {
      EXPECT_EQ(float{weights[lane]}, robust_weight<float>(kernel, sigmas[lane]));
    }
  }
}

TEST(So3, ExpMatchesAngleAxisAndLogUndoesItForEitherSign) {
  Random random(4);
  for (const double angle : kAngles_rad) {
    const Vec3 axis = random.normals<3>().normalized();
    const Quat q = so3_exp(axis * angle);
    EXPECT_TRUE(is_close(q.coeffs(), Quat(Eigen::AngleAxisd(angle, axis)).coeffs(), kFewUlps));
    EXPECT_TRUE(is_close(so3_log(q), axis * angle, kFewUlps * angle));
    EXPECT_TRUE(is_close(so3_log(Quat(-q.coeffs())), axis * angle, kFewUlps * angle));
  }
}

TEST(So3, TheLeftJacobianMatchesItsNumericalValue) {
  Random random(5);
  for (const double angle : kAngles_rad) {
    const Vec3 r = random.normals<3>().normalized() * angle;
    const Mat3 numerical = numerical_jacobian<3, 3>(
        [&](const Vec3& d) { return so3_log(so3_exp(r + d) * so3_exp(-r)); });
    EXPECT_TRUE(is_close(so3_left_jacobian(r), numerical, 1e-9));
  }
}

TEST(So3, LevellingTurnsAnyDirectionUpWithoutTurningAboutZ) {
  for (const Vec3& up : {Vec3(0, 0, 9), Vec3(0, 0, -9), Vec3(1e-9, 0, -1), Vec3(1, -2, 3)}) {
    EXPECT_TRUE(is_close(levelling_rotation(up) * up.normalized(), Vec3::UnitZ(), 1e-14));
    EXPECT_EQ(levelling_rotation(up).z(), 0);
  }
}

TEST(So3, HeadingFollowsATurnAboutZEvenWithTheNoseStraightUp) {
  for (const double pitch : {0.0, 1.0, kPi / 2, -kPi / 2}) {
    EXPECT_NEAR(heading_rad(so3_exp({0, 0, 2.5}) * so3_exp({0, pitch, 0})), 2.5, 1e-14);
  }
}

TEST(Pose, ComposesInvertsAndUndoesItsErrors) {
  Random random(6);
  const Pose a = Pose{}.plus(random.normals<6>());
  const Pose b = Pose{}.plus(random.normals<6>());
  const Vec3 point = random.normals<3>();
  const Vec6 error = random.normals<6>(0.5);
  EXPECT_TRUE(is_close((a * b) * point, a.R() * (b.R() * point + b.p) + a.p, 1e-14));
  EXPECT_TRUE(is_close(a.inverse() * (a * point), point, 1e-14));
  EXPECT_TRUE(is_close(a.plus(error).minus(a), error, 1e-14));
  EXPECT_TRUE(is_close(skew(a.p) * point, a.p.cross(point), 1e-14));
}

}  // namespace
}  // namespace keel::test
