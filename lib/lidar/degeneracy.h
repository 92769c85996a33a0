// Which directions a scan really constrains.
#pragma once

#include <array>

#include "lidar/matches.h"

namespace keel {

/// Three translations, then three rotations, each from the weakest up. A rotation comes with the
/// translation that best hides it, as rolling about a pipe's axis does.
struct Observability {
  std::array<Vec6, 6> direction;
  Vec6 strength = Vec6::Zero();  ///< From 0, where the information is only noise, to 1.

  Vec3 translation_floor = Vec3::Zero();

  int free_translations() const { return count_free(0); }
  int free_rotations() const { return count_free(3); }

  /// Projects a pose error on the directions that are not held, each by how weak it is.
  Mat6 weak_projector() const;

  /// Removes what is not really known. `position_covariance` is the prior's.
  void attenuate(const Mat3& position_covariance, PoseInformation& information) const;

 private:
  int count_free(int first) const;
};

/// Judges translation and rotation apart, each against what noise in the normals would fake.
Observability judge_directions(const Mat6& information, const NoiseFloor& floor);

}  // namespace keel
