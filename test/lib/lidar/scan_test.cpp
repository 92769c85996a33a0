// From raw points to a deskewed cloud.
#include <set>

#include "lidar/deskew.h"
#include "lidar/thinner.h"
#include "support/carved.h"
#include "support/inertial.h"

namespace keel::test {
namespace {

using Points = std::vector<TimedPoint>;
using PointSet = std::multiset<std::array<float, 4>>;

constexpr std::size_t kBudget = 500;

LidarModel lidar_model() { return {{}, 0.5F, 50, 0.01F, {-2, -1, -1}, {-1, 1, 1}}; }

Points room_points(int count) {
  Random random(1);
  return sweep_of<TimedPoint>(Room(), at_rest, 0, random, count);
}

PointSet thinned(const Points& points, std::size_t slice = 100000) {
  Carved<Thinner> thinner(kBudget);
  thinner->clear();
  for (std::size_t first = 0; first < points.size(); first += slice) {
    thinner->add(&points[first], std::min(slice, points.size() - first), lidar_model());
  }
  PointSet kept;
  for (const TimedPoint& point : thinner->finish()) {
    kept.insert({point.x_m, point.y_m, point.z_m, point.time_s});
  }
  return kept;
}

TEST(Thinner, KeepsEveryPointUpToTheBudgetAndNearlyFillsItBeyond) {
  EXPECT_EQ(thinned(room_points(kBudget)).size(), kBudget);
  for (const int count : {501, 1001, 1065, 50000}) {
    const std::size_t kept = thinned(room_points(count)).size();
    EXPECT_LE(kept, kBudget);
    EXPECT_GT(kept, kBudget * 9 / 10);
  }
}

TEST(Thinner, ChoosesTheSamePointsInAnyOrderAndSlicing) {
  Points points = room_points(10000);
  const PointSet whole = thinned(points);
  for (const std::size_t slice : {1U, 7U, 64U, 1001U}) {
    EXPECT_EQ(thinned(points, slice), whole);
  }
  std::sort(points.begin(), points.end(),
            [](const TimedPoint& a, const TimedPoint& b) { return a.x_m < b.x_m; });
  EXPECT_EQ(thinned(points), whole);
}

TEST(Thinner, PrefersFarPointsWhichCoverMoreSurface) {
  Random random(2);
  Points points;
  for (int i = 0; i < 10000; ++i) {
    points.push_back({i % 2 == 0 ? 3.0F : 9.0F, static_cast<float>(random.uniform(-1, 1)), 0, 0});
  }
  const PointSet kept = thinned(points);
  const auto near = std::count_if(kept.begin(), kept.end(), [](const auto& p) { return p[0] < 5; });
  EXPECT_GT(near, 10);
  EXPECT_LT(near, 100);
}

TEST(Thinner, DropsTheBodyAndMissingReturnsButCountsTheirTimes) {
  const Points points{{0, 0, 0, -0.25F},   {NAN, 1, 1, 0.125F}, {1, INFINITY, 1, NAN},
                      {0.49F, 0, 0, 0},    {50.1F, 0, 0, 0},    {-1.5F, 0, 0, 0},
                      {-1.5F, 1.1F, 0, 0}, {0.51F, 0, 0, 0},    {49.9F, 0, 0, 0}};
  EXPECT_EQ(thinned(points), thinned(Points(points.end() - 3, points.end())));
  Carved<Thinner> thinner(kBudget);
  thinner->clear();
  thinner->add(points.data(), points.size(), lidar_model());
  EXPECT_EQ(thinner->offered(), points.size());
  EXPECT_EQ(thinner->usable(), 3U);
  EXPECT_EQ(thinner->begin_s(), -0.25F);
  EXPECT_EQ(thinner->end_s(), 0.125F);
  EXPECT_FALSE(thinner->bad_time());
  const TimedPoint untimed{1, 1, 1, NAN};
  thinner->add(&untimed, 1, lidar_model());
  EXPECT_TRUE(thinner->bad_time());
}

/// The furthest that a deskewed point lies from where the true motion puts it.
double deskew_error_m(const Points& points, std::int64_t half_sweep_ns) {
  const Path dashing = [](double t) { return weaving(4 * t); };
  const Isometry3d T_imu_lidar = placed({0.3, -0.2, 0.1}, 1, 0.4);
  Carved<ImuHistory> imu(256U, kImuModel);
  fill_history(dashing, 200, *imu);
  const NavState middle = state_on(dashing, 0.8);
  const Sweep sweep{middle.time_ns, middle.time_ns - half_sweep_ns, middle.time_ns + half_sweep_ns};
  std::vector<Vec3f> moved_m(points.size());
  deskew({sweep, {points.data(), points.size()}}, pose_of(T_imu_lidar), *imu, middle, kGravity_m_s2,
         {moved_m.data(), moved_m.size()});
  double worst_m = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const TimedPoint& p = points[i];
    const Vec3 truth_m =
        dashing(0.8).inverse() * dashing(0.8 + p.time_s) * T_imu_lidar * Vec3(p.x_m, p.y_m, p.z_m);
    EXPECT_TRUE(moved_m[i].allFinite());
    worst_m = std::max(worst_m, (moved_m[i].cast<double>() - truth_m).norm());
  }
  return worst_m;
}

TEST(Deskew, UndoesAFastTurnAndAccelerationToATenthOfAMillimetre) {
  EXPECT_LT(deskew_error_m(room_points(500), 31'250'000), 1e-4);
}

TEST(Deskew, OnlyChangesTheFrameOfAScanWithoutPointTimes) {
  EXPECT_LT(deskew_error_m({{1, 2, 3, 0}, {-4, 0, 1, 0}}, 0), 1e-5);
}

}  // namespace
}  // namespace keel::test
