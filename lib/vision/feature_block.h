#pragma once

#include <array>

#include "filter/filter.h"
#include "filter/inflation.h"
#include "vision/camera.h"
#include "vision/feature.h"

namespace keel {

constexpr int kMaxWindow = 24;

/// A sighting with the poses that it was made from.
struct PosedSighting {
  int clone;  ///< Counted from the window's first.
  const Sighting* sighting;
  const Mat3* R_camera_world;
  Vec3 camera_world_m;
  Vec3 imu_world_m;
  const Depth* depth = nullptr;  ///< If set, this entry measures the depth and not the direction.
};

/// A point as (x / z, y / z, 1 / z) in a camera's frame, which stays well conditioned at infinity.
struct AnchoredPoint {
  Mat3 R_world_anchor;
  Vec3 anchor_world_m;
  Vec3 coordinates;

  /// The point must be in front of the camera.
  static AnchoredPoint from_world(const Vec3& point_world_m, const PosedSighting& anchor);

  Vec3 world_m() const { return anchor_world_m + ray_world() / coordinates.z(); }
  Vec3 ray_world() const { return R_world_anchor * to_ray(coordinates.head<2>()); }

  /// The Jacobian of `coordinates` by world_m().
  Mat3 by_world() const;
};

struct Triangulation {
  AnchoredPoint point;
  double inverse_depth_sigma;
  double scale_sigma = 0;  ///< What an uncertain baseline adds to it.
};

/// Least squares from the last sighting's ray. Nothing if the point falls behind a camera.
std::optional<Triangulation> triangulate(Span<const PosedSighting> sightings);

/// One feature's whitened rows, residual = H_x * clone errors + H_f * point error + unit noise,
/// with H_f = Q R. The part along Q says where the point is. The rest, the projection on the left
/// nullspace of H_f, constrains the clones alone.
///
/// Whitening comes first, so the projection keeps the whole covariance of each sighting. That is
/// equal to projecting first and whitening the full result (RDIC-MSCKF, Proposition 1), and lets
/// the nullspace stay implicit as I - Q Q'.
class FeatureBlock {
 public:
  /// False if the point is behind a camera.
  bool linearise(Span<const PosedSighting> sightings, const AnchoredPoint& point);

  int rank() const { return rank_; }
  int degrees() const { return rows_ - empty_rows_ - rank_; }

  /// The squared residual that no choice of the point removes.
  double misfit() const;

  /// R, with zero rows beyond the rank.
  const Mat3& point_factor() const { return R_; }

  /// Q' residual
  const Vec3& point_residual() const { return point_residual_; }

  /// Writes `left` * Q' H_x into three zeroed rows, whose column 0 is the window's first clone.
  void write_point_rows(const Mat3& left, const Dense& rows) const;

  /// Q' H_x, where all sightings are from one clone.
  Mat<3, 6> point_rows_of_one_clone() const;

  /// The innovation of the nullspace part. `first_column` is that of the window in the filter.
  ModalBlock nullspace_innovation(const Filter& filter, int first_column, int clones) const;

  /// The innovation of all rows, for one clone's sightings of a landmark at `landmark_column`.
  ModalBlock landmark_innovation(const Filter& filter, int clone_column, int landmark_column,
                                 const Mat3& point_by_landmark) const;

  /// Adds `weight` times H_x' H_x to `information`, and H_x' (I - Q Q') residual to its column
  /// `vector_column`. The caller takes off the Gram matrix of the point rows.
  void add_information(double weight, const Dense& information, int vector_column) const;

 private:
  static constexpr int kMaxSightings = kMaxCameras * kMaxWindow + 1;
  using Column = ModalBlock::Vector;
  static_assert(2 * kMaxSightings <= ModalBlock::kMaxRows);

  Mat<3, 6> point_rows_of(int first_row) const;
  void orthonormalise();
  Vec3 remove_point_part(Column& column) const;

  int rows_ = 0;
  int empty_rows_ = 0;  ///< A depth fills only one of its two.
  int rank_ = 0;
  std::array<int, kMaxSightings> clones_{};
  std::array<Mat<2, 6>, kMaxSightings> by_clone_;
  std::array<Column, 3> Q_{};
  Column residual_{};  ///< Projected on the nullspace.
  Mat3 R_ = Mat3::Zero();
  Vec3 point_residual_ = Vec3::Zero();
};

}  // namespace keel
