#pragma once

#include <cstdint>

#include "base/arena.h"
#include "filter/increment.h"
#include "filter/state.h"
#include "math/dense.h"

namespace keel {

struct FilterShape {
  int clones;
  int max_rows;  ///< In one update. At least kNavDimension.
};

struct ProcessNoise {
  double gyro_walk_psd;   ///< rad^2/s^3
  double accel_walk_psd;  ///< m^2/s^5
};

/// Whitened measurement rows: residual = jacobian * error + unit noise.
struct Rows {
  Dense jacobian;  ///< One column for each error of the state.
  Span<double> residual;
};

/// The error-state filter, and the only code that touches the covariance. The covariance may be
/// singular: unused clones are zero, and a fresh clone repeats the pose.
class Filter {
 public:
  Filter(Arena& arena, FilterShape shape, double gravity_m_s2);

  /// Forgets every clone.
  void start(const NavState& state, const NavMatrix& covariance);

  const NavState& state() const { return state_; }
  double gravity_m_s2() const { return gravity_m_s2_; }
  int dimension() const { return dimension_; }

  template <int Size, int Columns = Size>
  Mat<Size, Columns> covariance(int row, int column) const {
    return P_.get<Size, Columns>(row, column);
  }

  void propagate(const MotionIncrement& increment, const ProcessNoise& noise, std::int64_t to_ns);

  /// Admits that the state has moved by an unmeasured error of this covariance.
  void widen(const NavMatrix& covariance);

  /// Declares the present position and heading exact: they define the world from now on.
  void fix_gauge();

  // Clones are copies of the pose whose errors stay correlated with the state's. Their owners
  // agree on the slots when the estimator is built.

  static constexpr int clone_column(int slot) { return kNavDimension + 6 * slot; }
  const Pose& clone(int slot) const { return clones_[slot]; }

  void clone_pose(int slot) { renew_clone(slot, Mat6::Identity(), Mat6::Zero()); }

  /// Moves a clone to the present pose, carrying its frame rigidly. Its error becomes `share` of
  /// the present pose's, the rest of its own, and `noise`.
  void renew_clone(int slot, const Mat6& share, const Mat6& noise);

  /// `count` zeroed rows to fill in before update(). At most FilterShape::max_rows.
  Rows begin_update(int count);

  /// The one Kalman update. Changes nothing and returns false if its result is not sound.
  [[nodiscard]] bool update();

 private:
  /// Replaces `count` errors from `first` on by the rows in jacobian_, applied to all errors.
  void transform(int first, int count);
  void add_noise(int first, int count, const double* covariance);
  void correct(const double* error);
  void carry_lever(int column, int attitude_column, const Vec3& shift);

  int dimension_;
  double gravity_m_s2_;
  NavState state_;
  Span<Pose> clones_;
  Dense P_;

  // Scratch of one update or transform.
  int rows_ = 0;
  Dense jacobian_;
  Span<double> residual_;
  Dense augmented_;   ///< [H P H' + I | H P | residual]
  Dense transposed_;  ///< P H'
  Dense correction_;  ///< The error, then the variance that it explains.
};

}  // namespace keel
