#include "lidar/voxel.h"

#include <algorithm>
#include <cmath>

#include "math/symmetric.h"

namespace keel {
namespace {

constexpr double kMinPlanePoints = 7;
constexpr float kStraySigmas = 3.5F;

/// A stray costs this many strikes and a point on the plane clears one. Lone false returns never
/// reach the limit; structure that the plane does not explain does, and is then let in.
constexpr int kStrikesPerStray = 4;
constexpr int kStrikeLimit = 12;

}  // namespace

bool Voxel::absorb(const Vec3f& point_m) {
  const Vec3f d = point_m - mean_m;
  bool explained = false;
  if (shape == VoxelShape::kFlat) {
    explained = square(normal.dot(d)) < square(kStraySigmas) * variance_m2;
    const int change = explained ? -1 : kStrikesPerStray;
    strikes = static_cast<std::uint8_t>(std::clamp(strikes + change, 0, 2 * kStrikeLimit));
    if (explained ? count == kMatureCount : strikes <= kStrikeLimit) {
      return explained;
    }
  }
  count = std::min<std::uint16_t>(count + 1, kMatureCount);
  added = static_cast<std::uint8_t>(std::min(added + 1, 255));
  const float gain = 1 / static_cast<float>(count);
  mean_m += gain * d;
  const Vec3f e = gain * d;
  const std::array<float, 6> spread{e.x() * d.x(), e.x() * d.y(), e.x() * d.z(),
                                    e.y() * d.y(), e.y() * d.z(), e.z() * d.z()};
  for (std::size_t i = 0; i < spread.size(); ++i) {
    covariance_m2[i] = (1 - gain) * (covariance_m2[i] + spread[i]);
  }
  return explained;
}

Mat3 Voxel::covariance() const {
  const auto& c = covariance_m2;
  Mat3 matrix;
  matrix << c[0], c[1], c[2], c[1], c[3], c[4], c[2], c[4], c[5];
  return matrix;
}

void Voxel::fit(const Vec3f& viewpoint_m, float size_m, float range_sigma_m) {
  added = 0;
  shape = VoxelShape::kSparse;
  if (count < kMinPlanePoints) {
    return;
  }
  const ThinAxis thin = thin_axis_of(covariance());
  const double noise_m2 = square(range_sigma_m);
  const double thickness_m2 = thin.least * count / (count - 3);

  // One ring of a spinning LiDAR is a line that its range noise widens into a false plane. Bent
  // round a corner it is a wide one, but one that contains the rays.
  constexpr double kMinWidthShare = 0.1;
  constexpr double kMinAspect = 3;
  constexpr double kMinIncidence = 0.05;
  const Vec3 view = (viewpoint_m - mean_m).cast<double>().normalized();
  const bool known_side = std::fabs(normal.cast<double>().dot(thin.axis)) > 0.9;
  if (thin.middle < square(kMinWidthShare * size_m) ||
      thin.middle < square(kMinAspect) * std::max(thickness_m2, noise_m2 / 2) ||
      (!known_side && std::fabs(view.dot(thin.axis)) < kMinIncidence)) {
    normal.setZero();
    shape = thickness_m2 > square(2) * noise_m2 ? VoxelShape::kSolid : VoxelShape::kSparse;
    return;
  }
  const double side = thin.axis.dot(known_side ? Vec3(normal.cast<double>()) : view);
  normal = (side < 0 ? -thin.axis : thin.axis).cast<float>();

  // Thickness beyond the noise is shape, not chance, and does not average out over the points.
  constexpr double kShapePenalty = 30;
  constexpr double kFlatRatio = 1.3;
  constexpr double kLeastScatter = 0.7;
  constexpr double kYoungPoints = 10;
  const double excess_m2 = std::max(thickness_m2 - kFlatRatio * noise_m2, 0.0);
  const double scatter_m2 =
      std::max(thickness_m2, kLeastScatter * noise_m2) + kShapePenalty * excess_m2;
  variance_m2 = static_cast<float>(scatter_m2 * (1 + kYoungPoints / count));
  tilt_variance = static_cast<float>((scatter_m2 / count + excess_m2) / thin.middle);
  shape = excess_m2 > 0 ? VoxelShape::kRough : VoxelShape::kFlat;
}

}  // namespace keel
