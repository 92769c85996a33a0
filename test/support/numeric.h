// Seeded draws, matrix comparison, and the one numerical Jacobian.
#pragma once

#include <gtest/gtest.h>

#include <Eigen/Core>
#include <cmath>
#include <cstdint>
#include <random>

namespace keel::test {

/// The standard's distributions differ between libraries; its engines do not.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  double uniform(double low, double high) {
    return low + (high - low) * static_cast<double>(engine_() >> 11U) * 0x1p-53;
  }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform(0, 1)));
    return radius * std::cos(uniform(0, 2 * M_PI));
  }

  template <int Rows, int Columns = 1>
  Eigen::Matrix<double, Rows, Columns> normals(double sigma = 1) {
    Eigen::Matrix<double, Rows, Columns> draws;
    for (int i = 0; i < Rows * Columns; ++i) {
      draws(i) = sigma * normal();
    }
    return draws;
  }

  /// A positive semidefinite matrix.
  template <int Size, int Rank = Size>
  Eigen::Matrix<double, Size, Size> covariance(double sigma = 1) {
    const Eigen::Matrix<double, Size, Rank> root = normals<Size, Rank>(sigma);
    return root.lazyProduct(root.transpose());
  }

 private:
  std::mt19937_64 engine_;
};

/// Whether every element is within `tolerance`. NaN is close to nothing.
inline testing::AssertionResult is_close(const Eigen::MatrixXd& actual,
                                         const Eigen::MatrixXd& expected, double tolerance) {
  if (((actual - expected).array().abs() <= tolerance).all()) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "actual less expected is\n" << (actual - expected).eval();
}

/// The derivative at zero of a function from `Columns` errors to `Rows`, by central differences.
template <int Rows, int Columns, typename Function>
Eigen::Matrix<double, Rows, Columns> numerical_jacobian(const Function& function) {
  constexpr double kStep = 1e-5;
  using Input = Eigen::Matrix<double, Columns, 1>;
  Eigen::Matrix<double, Rows, Columns> jacobian;
  for (int c = 0; c < Columns; ++c) {
    const Input step = kStep * Input::Unit(c);
    jacobian.col(c) = (function(step) - function(Input(-step))) / (2 * kStep);
  }
  return jacobian;
}

}  // namespace keel::test
