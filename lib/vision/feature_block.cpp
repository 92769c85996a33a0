#include "vision/feature_block.h"

#include <algorithm>
#include <cmath>

namespace keel {
namespace {

struct Reprojection {
  Vec2 residual;
  Mat<2, 3> by_direction;  ///< In world axes.
  Mat<2, 3> by_point;
};

/// The direction to the point is scaled by its inverse depth, so that it stays finite.
std::optional<Reprojection> reproject(const PosedSighting& seen, const AnchoredPoint& point) {
  const Vec3 baseline_m = point.anchor_world_m - seen.camera_world_m;
  const Vec3 direction =
      *seen.R_camera_world * (point.ray_world() + point.coordinates.z() * baseline_m);
  const std::optional<Vec2> plane = to_plane(direction);
  if (!plane) {
    return std::nullopt;
  }
  Reprojection out;
  if (seen.depth != nullptr) {
    const double weight = 1 / (seen.depth->sigma * direction.z());
    const double inverse_depth = point.coordinates.z() / direction.z();
    out.residual << (seen.depth->inverse - inverse_depth) / seen.depth->sigma, 0;
    out.by_direction << -weight * inverse_depth * seen.R_camera_world->row(2), 0, 0, 0;
    out.by_point << out.by_direction * point.R_world_anchor.leftCols<2>(),
        out.by_direction * baseline_m + Vec2(weight, 0);
    return out;
  }
  out.residual = seen.sighting->whitening * (seen.sighting->plane - *plane);
  out.by_direction =
      seen.sighting->whitening * plane_by_direction(direction) * *seen.R_camera_world;
  out.by_point << out.by_direction * point.R_world_anchor.leftCols<2>(),
      out.by_direction * baseline_m;
  return out;
}

}  // namespace

AnchoredPoint AnchoredPoint::from_world(const Vec3& point_world_m, const PosedSighting& anchor) {
  const Vec3 point_m = *anchor.R_camera_world * (point_world_m - anchor.camera_world_m);
  return {anchor.R_camera_world->transpose(), anchor.camera_world_m,
          Vec3(point_m.x(), point_m.y(), 1) / point_m.z()};
}

Mat3 AnchoredPoint::by_world() const {
  const double w = coordinates.z();
  Mat3 by_camera;
  by_camera << w, 0, -coordinates.x() * w, 0, w, -coordinates.y() * w, 0, 0, -w * w;
  return by_camera * R_world_anchor.transpose();
}

std::optional<Triangulation> triangulate(Span<const PosedSighting> sightings) {
  constexpr int kMaxTriangulationSteps = 6;
  constexpr double kSettledCost = 0.05;  // Of the last step, in chi-square.
  constexpr double kNearest_m = 0.1;
  const PosedSighting& anchor = sightings[sightings.size() - 1];
  const Vec2& plane = anchor.sighting->plane;
  Triangulation out{
      {anchor.R_camera_world->transpose(), anchor.camera_world_m, {plane.x(), plane.y(), 0}}, 0};
  Vec3& coordinates = out.point.coordinates;
  for (int step = 0; step < kMaxTriangulationSteps; ++step) {
    // Without parallax, only a prior on the inverse depth keeps the equations solvable.
    Mat3 hessian = Vec3::UnitZ().asDiagonal();
    Vec3 gradient(0, 0, -coordinates.z());
    for (const PosedSighting& seen : sightings) {
      const std::optional<Reprojection> at = reproject(seen, out.point);
      if (!at) {
        return std::nullopt;
      }
      hessian += at->by_point.transpose() * at->by_point;
      gradient += at->by_point.transpose() * at->residual;
    }
    const Mat3 covariance = hessian.inverse();
    const Vec3 move = covariance * gradient;
    coordinates += move;
    out.inverse_depth_sigma = std::sqrt(covariance(2, 2));
    if (move.dot(gradient) < kSettledCost) {
      break;
    }
  }
  constexpr double kBehindSigmas = 4;
  if (!(coordinates.z() > -kBehindSigmas * out.inverse_depth_sigma &&
        coordinates.z() < 1 / kNearest_m)) {
    return std::nullopt;
  }
  return out;
}

bool FeatureBlock::linearise(Span<const PosedSighting> sightings, const AnchoredPoint& point) {
  rows_ = empty_rows_ = 0;
  const Vec3 ray = point.ray_world();
  const double inverse_depth = point.coordinates.z();
  for (const PosedSighting& seen : sightings) {
    const std::optional<Reprojection> at = reproject(seen, point);
    if (!at) {
      return false;
    }
    const Vec3 from_imu = ray + inverse_depth * (point.anchor_world_m - seen.imu_world_m);
    empty_rows_ += seen.depth != nullptr ? 1 : 0;
    clones_[rows_ / 2] = seen.clone;
    by_clone_[rows_ / 2] << at->by_direction * skew(from_imu), -inverse_depth * at->by_direction;
    for (int r = 0; r < 2; ++r, ++rows_) {
      residual_[rows_] = at->residual(r);
      for (int k = 0; k < 3; ++k) {
        Q_[k][rows_] = at->by_point(r, k);
      }
    }
  }
  orthonormalise();
  point_residual_ = remove_point_part(residual_);
  return true;
}

/// Gram-Schmidt on H_f, which Q_ holds. A column that adds nothing is dropped, so a feature without
/// parallax keeps one more degree of freedom.
void FeatureBlock::orthonormalise() {
  constexpr double kDependentShare = 1e-14;
  const std::array<Column, 3> by_point = Q_;
  R_.setZero();
  rank_ = 0;
  for (int k = 0; k < 3; ++k) {
    Column column = by_point[k];
    R_.col(k) = remove_point_part(column);
    double length2 = 0;
    for (int r = 0; r < rows_; ++r) {
      length2 += square(column[r]);
    }
    if (length2 > kDependentShare * (R_.squaredNorm() + length2)) {
      R_(rank_, k) = std::sqrt(length2);
      for (int r = 0; r < rows_; ++r) {
        Q_[rank_][r] = column[r] / R_(rank_, k);
      }
      ++rank_;
    }
  }
}

double FeatureBlock::misfit() const {
  double sum = 0;
  for (int r = 0; r < rows_; ++r) {
    sum += square(residual_[r]);
  }
  return sum;
}

Vec3 FeatureBlock::remove_point_part(Column& column) const {
  Vec3 along = Vec3::Zero();
  for (int k = 0; k < rank_; ++k) {
    for (int r = 0; r < rows_; ++r) {
      along(k) += Q_[k][r] * column[r];
    }
    for (int r = 0; r < rows_; ++r) {
      column[r] -= along(k) * Q_[k][r];
    }
  }
  return along;
}

/// One sighting's share of Q' H_x.
Mat<3, 6> FeatureBlock::point_rows_of(int first_row) const {
  Mat<3, 2> basis = Mat<3, 2>::Zero();
  for (int k = 0; k < rank_; ++k) {
    basis.row(k) << Q_[k][first_row], Q_[k][first_row + 1];
  }
  return basis * by_clone_[first_row / 2];
}

void FeatureBlock::write_point_rows(const Mat3& left, const Dense& rows) const {
  for (int r = 0; r < rows_; r += 2) {
    const int column = 6 * clones_[r / 2];
    rows.set(0, column, Mat<3, 6>(rows.get<3, 6>(0, column) + left * point_rows_of(r)));
  }
}

Mat<3, 6> FeatureBlock::point_rows_of_one_clone() const {
  Mat<3, 6> sum = Mat<3, 6>::Zero();
  for (int r = 0; r < rows_; r += 2) {
    sum += point_rows_of(r);
  }
  return sum;
}

ModalBlock FeatureBlock::nullspace_innovation(const Filter& filter, int first_column,
                                              int clones) const {
  return {residual_, rows_, degrees(), [&](const Column& in, Column& out) {
            std::array<double, 6 * kMaxWindow> pulled{};
            std::array<double, 6 * kMaxWindow> spread{};
            for (int r = 0; r < rows_; r += 2) {
              Eigen::Map<Vec6> at(&pulled[6 * clones_[r / 2]]);
              at += by_clone_[r / 2].transpose() * Vec2(in[r], in[r + 1]);
            }
            filter.multiply_covariance(first_column, 6 * clones, pulled.data(), spread.data());
            for (int r = 0; r < rows_; r += 2) {
              const Vec2 seen =
                  by_clone_[r / 2] * Eigen::Map<const Vec6>(&spread[6 * clones_[r / 2]]);
              out[r] = seen.x();
              out[r + 1] = seen.y();
            }
            remove_point_part(out);
          }};
}

ModalBlock FeatureBlock::landmark_innovation(const Filter& filter, int clone_column,
                                             int landmark_column,
                                             const Mat3& point_by_landmark) const {
  constexpr int kRows = 2 * kMaxCameras;
  Mat<kRows, 6> by_pose = Mat<kRows, 6>::Zero();
  Mat<kRows, 3> basis = Mat<kRows, 3>::Zero();
  Column residual = residual_;
  for (int r = 0; r < rows_; ++r) {
    by_pose.row(r) = by_clone_[r / 2].row(r % 2);
    for (int k = 0; k < rank_; ++k) {
      basis(r, k) = Q_[k][r];
      residual[r] += Q_[k][r] * point_residual_(k);
    }
  }
  const Mat<kRows, 3> by_landmark = basis * R_ * point_by_landmark;
  const Mat<kRows> shared =
      by_pose * filter.covariance<6, 3>(clone_column, landmark_column) * by_landmark.transpose();
  const Mat<kRows> B =
      by_pose * filter.covariance<6>(clone_column, clone_column) * by_pose.transpose() +
      by_landmark * filter.covariance<3>(landmark_column, landmark_column) *
          by_landmark.transpose() +
      shared + shared.transpose();
  return {residual, rows_, rows_, [&](const Column& in, Column& out) {
            Eigen::Map<Vec<kRows>>(out.data()) = B * Eigen::Map<const Vec<kRows>>(in.data());
          }};
}

void FeatureBlock::add_information(double weight, const Dense& information,
                                   int vector_column) const {
  for (int r = 0; r < rows_; r += 2) {
    const int c = 6 * clones_[r / 2];
    const Mat<6, 2> weighted = weight * by_clone_[r / 2].transpose();
    information.set(c, c, Mat6(information.get<6>(c, c) + weighted * by_clone_[r / 2]));
    information.set(c, vector_column,
                    Vec6(information.get<6, 1>(c, vector_column) +
                         weighted * Vec2(residual_[r], residual_[r + 1])));
  }
}

}  // namespace keel
