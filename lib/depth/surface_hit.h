#pragma once

#include <optional>

#include "math/types.h"

namespace keel {

/// A plane that a ray may meet, in the ray's frame, with the two parts of its uncertainty.
struct UncertainPlane {
  Vec3 centre_m;
  Vec3 normal;
  double offset_variance_m2;  ///< Along the normal, at the centre.
  double tilt_variance;       ///< Of the normal, in rad^2.
};

struct SurfaceHit {
  double distance_m;
  double variance_m2;
};

/// Where a unit ray from the origin meets a plane. `ray_variance`, in rad^2, is the ray's own: it
/// slides the point along a slanted plane. Nothing for a plane that is behind or nearly edge-on.
inline std::optional<SurfaceHit> hit_plane(const Vec3& ray, double ray_variance,
                                           const UncertainPlane& plane) {
  constexpr double kLeastIncidence = 0.1;
  const double incidence = plane.normal.dot(ray);
  const double distance_m = plane.normal.dot(plane.centre_m) / incidence;
  if (!(square(incidence) > square(kLeastIncidence) && distance_m > 0)) {
    return std::nullopt;
  }
  const double across_m2 = plane.offset_variance_m2 +
                           plane.tilt_variance * (distance_m * ray - plane.centre_m).squaredNorm() +
                           ray_variance * square(distance_m) * (1 - square(incidence));
  return SurfaceHit{distance_m, across_m2 / square(incidence)};
}

}  // namespace keel
