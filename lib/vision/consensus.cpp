#include "vision/consensus.h"

#include <algorithm>
#include <cmath>

namespace keel {
namespace {

/// With 40% of the features on moving things, every pair fails once in 1,200 frames.
constexpr std::size_t kTravelHypotheses = 16;

double epipolar_error2(const RayPair& pair, const Vec3& travel) {
  const Vec3 normal = travel.cross(pair.before);
  return square(normal.dot(pair.after)) / (normal.squaredNorm() + 1e-30);
}

}  // namespace

void epipolar_consensus(Span<const RayPair> pairs, const Vec3& expected_travel, double inlier_rad,
                        Span<double> errors_rad) {
  constexpr std::size_t kFirstStride = 7919;  // Primes, to scatter the pairs.
  constexpr std::size_t kSecondStride = 104729;
  Vec3 best = Vec3::UnitZ();
  double least_cost = square(inlier_rad) * static_cast<double>(pairs.size());
  for (std::size_t k = 0; k <= kTravelHypotheses && !pairs.empty(); ++k) {
    const RayPair& a = pairs[k * kFirstStride % pairs.size()];
    const RayPair& b = pairs[(k * kSecondStride + pairs.size() / 2) % pairs.size()];
    const Vec3 travel =
        (k == 0 ? expected_travel : Vec3(a.before.cross(a.after).cross(b.before.cross(b.after))))
            .normalized();
    double cost = 0;
    for (const RayPair& pair : pairs) {
      cost += std::min(epipolar_error2(pair, travel), square(inlier_rad));
    }
    if (cost < least_cost && !travel.isZero()) {
      least_cost = cost;
      best = travel;
    }
  }
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    errors_rad[i] = std::sqrt(epipolar_error2(pairs[i], best));
  }
}

}  // namespace keel
