#include "lidar/degeneracy.h"

#include "math/elementary.h"
#include "math/symmetric.h"

namespace keel {
namespace {

/// Information counts for nothing below the first multiple of the floor, and fully above the
/// second.
constexpr double kFloorMultipleNone = 3;
constexpr double kFloorMultipleFull = 8;

/// False planes were seen to hold up to half this share of a 16-beam scan's points.
constexpr double kFalsePlaneShare = 0.015;

double strength_over_floor(double information, double floor) {
  return floor > 0 ? smooth_step(information / floor, kFloorMultipleNone, kFloorMultipleFull) : 0;
}

}  // namespace

Observability judge_directions(const Mat6& information, const NoiseFloor& floor) {
  Observability judged;
  const Spectrum<3> translation = spectrum_of<3>(information.bottomRightCorner<3, 3>());
  Mat3 held_inverse = Mat3::Zero();
  for (int i = 0; i < 3; ++i) {
    const Vec3 axis = translation.vectors.col(i);
    judged.direction[i] << Vec3::Zero(), axis;
    const double suspect = axis.dot(floor.unconfirmed * axis) * kFalsePlaneShare /
                           std::max(axis.dot(floor.unconfirmed_share * axis), kFalsePlaneShare);
    judged.translation_floor(i) = axis.dot(floor.translation * axis);
    judged.strength(i) =
        strength_over_floor(translation.values(i) - suspect, judged.translation_floor(i));
    if (judged.strength(i) > 0) {
      held_inverse += axis * axis.transpose() * (judged.strength(i) / translation.values(i));
    }
  }

  const Mat3 hiding = -held_inverse * information.bottomLeftCorner<3, 3>();
  const Spectrum<3> rotation = spectrum_of<3>(information.topLeftCorner<3, 3>() +
                                              information.topRightCorner<3, 3>() * hiding);
  for (int i = 0; i < 3; ++i) {
    const Vec3 axis = rotation.vectors.col(i);
    judged.direction[3 + i] << axis, hiding * axis;
    judged.strength(3 + i) =
        strength_over_floor(rotation.values(i), axis.dot(floor.rotation * axis));
  }
  return judged;
}

int Observability::count_free(int first) const {
  return static_cast<int>((strength.segment<3>(first).array() < 0.5).count());
}

Mat6 Observability::weak_projector() const {
  Mat6 basis;
  for (int i = 0; i < 6; ++i) {
    basis.col(i) = direction[i];
  }
  // The basis is block triangular with orthonormal blocks, so its inverse needs no solver.
  const Mat3 translations = basis.bottomLeftCorner<3, 3>();
  const Mat3 rotations = basis.topRightCorner<3, 3>();
  Mat6 inverse;
  inverse << -translations.transpose() * basis.bottomRightCorner<3, 3>() * rotations.transpose(),
      translations.transpose(), rotations.transpose(), Mat3::Zero();
  return basis * (Vec6::Ones() - strength).asDiagonal() * inverse;
}

void Observability::attenuate(const Mat3& position_covariance, PoseInformation& information) const {
  for (int i = 0; i < 6; ++i) {
    if (strength(i) < 1) {
      information.attenuate(direction[i], square(strength(i)));
    }
  }
  // The free axis is itself known only to the tilt of the normals. Where the robot may be far along
  // it, that tilt is noise on the other axes, which would otherwise seem to measure the free one.
  double inflation = 1;
  for (int i = 0; i < 3; ++i) {
    const Vec3 axis = direction[i].tail<3>();
    inflation += (1 - strength(i)) * translation_floor(i) * axis.dot(position_covariance * axis);
  }
  information.matrix /= inflation;
  information.vector /= inflation;
}

}  // namespace keel
