#include "filter/filter.h"

#include <algorithm>
#include <cmath>

namespace keel {

Filter::Filter(Arena& arena, FilterShape shape, double gravity_m_s2)
    : dimension_(clone_column(shape.clones)),
      gravity_m_s2_(gravity_m_s2),
      clones_(arena.take<Pose>(shape.clones)),
      P_(arena, dimension_, dimension_),
      jacobian_(arena, shape.max_rows, dimension_),
      residual_(arena.take<double>(shape.max_rows)),
      augmented_(arena, shape.max_rows,
                 padded_columns(shape.max_rows) + padded_columns(dimension_) + 1),
      transposed_(arena, dimension_, shape.max_rows),
      correction_(arena, 2, dimension_) {}

void Filter::start(const NavState& state, const NavMatrix& covariance) {
  state_ = state;
  clones_.fill(state.T_world_imu);
  P_.zero(dimension_, dimension_);
  widen(covariance);
}

void Filter::propagate(const MotionIncrement& increment, const ProcessNoise& noise,
                       std::int64_t to_ns) {
  begin_update(9).jacobian.set<9, kNavDimension>(0, 0, increment.transition(state_).topRows<9>());
  transform(0, 9);
  add_noise(0, 9, increment.world_covariance(state_).data());
  for (int axis = 0; axis < 3; ++axis) {
    P_(kGyroBias + axis, kGyroBias + axis) += noise.gyro_walk_psd * increment.motion.duration_s;
    P_(kAccelBias + axis, kAccelBias + axis) += noise.accel_walk_psd * increment.motion.duration_s;
  }
  state_ = increment.motion.apply(state_, gravity_m_s2_);
  state_.time_ns = to_ns;
}

void Filter::widen(const NavMatrix& covariance) { add_noise(0, kNavDimension, covariance.data()); }

void Filter::fix_gauge() {
  // Every pose loses the error that a turn about z and a shift, equal to the present pose's, would
  // give it. The present pose goes last, since the others read its errors.
  constexpr int kHeading = kAttitude + 2;
  const auto subtract_gauge = [&](int column, const Pose& T_world_body) {
    const Dense T = begin_update(6).jacobian;
    T.set(0, column, Mat6(Mat6::Identity()));
    const Vec3 swing = Vec3::UnitZ().cross(T_world_body.p - state_.T_world_imu.p);
    T(2, kHeading) -= 1;
    for (int axis = 0; axis < 3; ++axis) {
      T(3 + axis, kHeading) -= swing(axis);
      T(3 + axis, kPosition + axis) -= 1;
    }
    transform(column, 6);
  };
  for (int slot = 0; slot < static_cast<int>(clones_.size()); ++slot) {
    subtract_gauge(clone_column(slot), clones_[slot]);
  }
  const Dense T = begin_update(3).jacobian;
  T.set(0, kVelocity, Mat3(Mat3::Identity()));
  T.set(0, kHeading, Vec3(state_.velocity_world_m_s.cross(Vec3::UnitZ())));
  transform(kVelocity, 3);
  subtract_gauge(kAttitude, state_.T_world_imu);
}

void Filter::renew_clone(int slot, const Mat6& share, const Mat6& noise) {
  Mat6 carried = Mat6::Identity();
  carried.bottomLeftCorner<3, 3>() = -skew(state_.T_world_imu.p - clones_[slot].p);
  const Dense T = begin_update(6).jacobian;
  T.set(0, kAttitude, share);
  T.set(0, clone_column(slot), Mat6((Mat6::Identity() - share) * carried));
  transform(clone_column(slot), 6);
  add_noise(clone_column(slot), 6, noise.data());
  clones_[slot] = state_.T_world_imu;
}

Rows Filter::begin_update(int count) {
  rows_ = count;
  jacobian_.zero(count, dimension_);
  residual_.first(count).fill(0);
  return {jacobian_, residual_.first(count)};
}

bool Filter::update() {
  const int n = dimension_;
  const int m = rows_;
  const Dense W = augmented_.from(0, padded_columns(m));
  const int residual_column = padded_columns(n);
  const int columns = padded_columns(m) + residual_column + 1;
  augmented_.zero(m, columns);
  add_product(jacobian_, P_, {m, n, n}, W);
  transposed_.zero(n, m);
  transpose(W, m, n, transposed_);
  add_product(jacobian_, transposed_, {m, m, n}, augmented_);
  for (int r = 0; r < m; ++r) {
    augmented_(r, r) += 1;
    W(r, residual_column) = residual_[r];
  }
  // With unit noise every pivot is at least 1, however singular the covariance.
  if (eliminate(augmented_, m, columns, 0.5) < m) {
    return false;
  }

  correction_.zero(2, n);
  double* error = correction_.row(0);
  double* explained = correction_.row(1);
  for (int r = 0; r < m; ++r) {
    const double* gain = W.row(r);
    const double innovation = gain[residual_column];
    for (int c = 0; c < n; ++c) {
      error[c] += gain[c] * innovation;
      explained[c] += square(gain[c]);
    }
  }
  constexpr double kRounding = 1e-6;
  constexpr double kNegligibleVariance = 1e-14;
  constexpr double kAbsurdCorrection = 1e5;
  for (int c = 0; c < n; ++c) {
    if (!(std::fabs(error[c]) < kAbsurdCorrection &&
          explained[c] <= P_(c, c) * (1 + kRounding) + kNegligibleVariance)) {
      return false;
    }
  }
  add_gram(W, m, n, -1, P_);
  correct(error);
  return true;
}

void Filter::transform(int first, int count) {
  const int n = dimension_;
  const Dense TP = augmented_;
  TP.zero(count, n);
  add_product(jacobian_, P_, {count, n, n}, TP);
  for (int r = 0; r < count; ++r) {
    for (int c = 0; c < n; ++c) {
      P_(first + r, c) = P_(c, first + r) = TP(r, c);
    }
  }
  for (int r = 0; r < count; ++r) {
    for (int c = 0; c <= r; ++c) {
      double sum = 0;
      for (int k = 0; k < n; ++k) {
        sum += TP(r, k) * jacobian_(c, k);
      }
      P_(first + r, first + c) = P_(first + c, first + r) = sum;
    }
  }
}

void Filter::add_noise(int first, int count, const double* covariance) {
  for (int r = 0; r < count; ++r) {
    for (int c = 0; c <= r; ++c) {
      P_(first + r, first + c) += covariance[r * count + c];
      P_(first + c, first + r) = P_(first + r, first + c);
    }
  }
}

void Filter::correct(const double* error) {
  const Eigen::Map<const NavVector> nav(error);
  state_ = state_.plus(nav);
  carry_lever(kPosition, kAttitude, nav.segment<3>(kPosition));
  carry_lever(kVelocity, kAttitude, nav.segment<3>(kVelocity));
  for (int slot = 0; slot < static_cast<int>(clones_.size()); ++slot) {
    const int column = clone_column(slot);
    const Eigen::Map<const Vec6> pose(error + column);
    clones_[slot] = clones_[slot].plus(pose);
    carry_lever(column + 3, column, pose.tail<3>());
  }
}

/// When a correction shifts a vector, its error gains attitude error x shift. This makes the filter
/// equal to the right-invariant one, which cannot learn heading or position from relative
/// measurements, without that form's loss of precision far from the origin.
void Filter::carry_lever(int column, int attitude_column, const Vec3& shift) {
  const Mat3 lever = -skew(shift);
  for (int c = 0; c < dimension_; ++c) {
    P_.set(column, c, Vec3(P_.get<3, 1>(column, c) + lever * P_.get<3, 1>(attitude_column, c)));
  }
  const Mat3 own =
      P_.get<3>(column, column) + P_.get<3>(column, attitude_column) * lever.transpose();
  for (int c = 0; c < dimension_; ++c) {
    P_.set(c, column, Mat<1, 3>(P_.get<3, 1>(column, c).transpose()));
  }
  P_.set(column, column, Mat3((own + own.transpose()) / 2));
}

}  // namespace keel
