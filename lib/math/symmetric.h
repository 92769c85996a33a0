// Small symmetric matrices. Eigen's own eigensolvers call libm or have no iteration cap.
#pragma once

#include "math/types.h"

namespace keel {

/// Values ascend; vectors are the columns.
template <int N>
struct Spectrum {
  Vec<N> values;
  Mat<N> vectors;
};

/// By cyclic Jacobi rotations, with a fixed cap on the sweeps. Defined for N of 2, 3 and 6.
template <int N>
Spectrum<N> spectrum_of(const Mat<N>& symmetric);

/// The square root of the largest eigenvalue of a covariance.
double largest_sigma(const Mat3& covariance);

/// The thinnest axis of a positive semidefinite matrix, at a tenth of spectrum_of()'s cost.
struct ThinAxis {
  Vec3 axis;     ///< Zero if the two smallest eigenvalues are too close to tell apart.
  double least;  ///< The eigenvalue along `axis`.
  double middle;
};
ThinAxis thin_axis_of(const Mat3& covariance);

/// Solves A x = b for a positive definite A.
Vec6 solve_definite(const Mat6& A, const Vec6& b);
Mat6 inverse_of_definite(const Mat6& A);

}  // namespace keel
