#include "math/symmetric.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace keel {
namespace {

/// Convergence is quadratic: 6 x 6 matrices need about six.
constexpr int kMaxJacobiSweeps = 12;

/// Zeroes a(i, j). Returns false if it was negligible already.
template <int N>
bool jacobi_rotate(int i, int j, Mat<N>& a, Mat<N>& vectors) {
  const double off = a(i, j);
  if (!(square(off) > 1e-32 * std::fabs(a(i, i) * a(j, j)))) {
    return false;
  }
  const double half_gap = (a(j, j) - a(i, i)) / 2;
  const double root = std::sqrt(square(half_gap) + square(off));
  const double t = off / (half_gap < 0 ? half_gap - root : half_gap + root);
  const double c = 1 / std::sqrt(1 + t * t);
  const double s = t * c;
  const double a_ii = a(i, i) - t * off;
  const double a_jj = a(j, j) + t * off;
  for (int k = 0; k < N; ++k) {
    const double first = a(k, i);
    const double second = a(k, j);
    a(k, i) = c * first - s * second;
    a(k, j) = s * first + c * second;
    const double along = vectors(k, i);
    vectors(k, i) = c * along - s * vectors(k, j);
    vectors(k, j) = s * along + c * vectors(k, j);
  }
  for (int k = 0; k < N; ++k) {
    a(i, k) = a(k, i);
    a(j, k) = a(k, j);
  }
  a(i, i) = a_ii;
  a(j, j) = a_jj;
  a(i, j) = a(j, i) = 0;
  return true;
}

/// In the lower triangle, with the diagonal inverted. Written out, because Eigen's LLT links its
/// blocked, allocating path even at this size.
Mat6 cholesky_factor(Mat6 L) {
  for (int i = 0; i < 6; ++i) {
    for (int j = 0; j <= i; ++j) {
      for (int k = 0; k < j; ++k) {
        L(i, j) -= L(i, k) * L(j, k);
      }
      L(i, j) = j < i ? L(i, j) * L(j, j) : 1 / std::sqrt(L(i, i));
    }
  }
  return L;
}

Vec6 substitute(const Mat6& L, Vec6 x) {
  for (int i = 0; i < 6; ++i) {
    for (int k = 0; k < i; ++k) {
      x(i) -= L(i, k) * x(k);
    }
    x(i) *= L(i, i);
  }
  for (int i = 5; i >= 0; --i) {
    for (int k = i + 1; k < 6; ++k) {
      x(i) -= L(k, i) * x(k);
    }
    x(i) *= L(i, i);
  }
  return x;
}

}  // namespace

template <int N>
Spectrum<N> spectrum_of(const Mat<N>& symmetric) {
  Mat<N> a = symmetric;
  Mat<N> vectors = Mat<N>::Identity();
  bool rotated = true;
  for (int sweep = 0; rotated && sweep < kMaxJacobiSweeps; ++sweep) {
    rotated = false;
    for (int i = 0; i < N; ++i) {
      for (int j = i + 1; j < N; ++j) {
        rotated = jacobi_rotate<N>(i, j, a, vectors) || rotated;
      }
    }
  }
  Vec<N> values = a.diagonal();
  for (int i = 1; i < N; ++i) {
    for (int j = i; j > 0 && values(j) < values(j - 1); --j) {
      std::swap(values(j), values(j - 1));
      vectors.col(j).swap(vectors.col(j - 1));
    }
  }
  return {values, vectors};
}

template Spectrum<2> spectrum_of(const Mat<2>&);
template Spectrum<3> spectrum_of(const Mat<3>&);
template Spectrum<6> spectrum_of(const Mat<6>&);

double largest_sigma(const Mat3& covariance) {
  return std::sqrt(std::max(spectrum_of<3>(covariance).values(2), 0.0));
}

ThinAxis thin_axis_of(const Mat3& covariance) {
  const Mat3& c = covariance;
  const double trace = c.trace();
  const double minors = c(0, 0) * c(1, 1) + c(0, 0) * c(2, 2) + c(1, 1) * c(2, 2) -
                        square(c(0, 1)) - square(c(0, 2)) - square(c(1, 2));
  if (!(minors > 1e-9 * square(trace))) {
    return {Vec3::Zero(), 0, 0};
  }
  // From zero, Newton's method climbs the characteristic polynomial to its least root without
  // overshooting, and quickly where that root stands apart, which is the case that matters.
  constexpr int kNewtonSteps = 4;
  const double determinant = c.determinant();
  double least = 0;
  for (int step = 0; step < kNewtonSteps; ++step) {
    const double value = ((least - trace) * least + minors) * least - determinant;
    const double slope = (3 * least - 2 * trace) * least + minors;
    least -= slope > 0 ? value / slope : 0;
  }
  const double half_sum = (trace - least) / 2;
  const double product = minors - 2 * least * half_sum;
  const double middle = half_sum - std::sqrt(std::max(square(half_sum) - product, 0.0));

  const Mat3 flat = c - least * Mat3::Identity();
  Vec3 axis = Vec3::Zero();
  for (int i = 0; i < 3; ++i) {
    const Vec3 candidate = flat.col(i).cross(flat.col((i + 1) % 3));
    if (candidate.squaredNorm() > axis.squaredNorm()) {
      axis = candidate;
    }
  }
  return {axis.normalized(), std::max(least, 0.0), middle};
}

Vec6 solve_definite(const Mat6& A, const Vec6& b) { return substitute(cholesky_factor(A), b); }

Mat6 inverse_of_definite(const Mat6& A) {
  const Mat6 L = cholesky_factor(A);
  Mat6 inverse;
  for (int i = 0; i < 6; ++i) {
    inverse.col(i) = substitute(L, Vec6::Unit(i));
  }
  return inverse;
}

}  // namespace keel
