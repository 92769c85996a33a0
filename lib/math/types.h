// The Eigen types that are safe here: small and fixed. Any product with a side of 8 or more must
// use lazyProduct or math/dense.h, or Eigen reaches for alloca and target-specific blocking.
#pragma once

#include <Eigen/Core>
#include <Eigen/Geometry>

namespace keel {

template <int Rows, int Columns = Rows>
using Mat = Eigen::Matrix<double, Rows, Columns>;
template <int Rows>
using Vec = Eigen::Matrix<double, Rows, 1>;

using Vec2 = Vec<2>;
using Vec3 = Vec<3>;
using Vec6 = Vec<6>;
using Mat2 = Mat<2>;
using Mat3 = Mat<3>;
using Mat6 = Mat<6>;
using Quat = Eigen::Quaterniond;
using Vec3f = Eigen::Vector3f;
using Mat3f = Eigen::Matrix3f;

template <typename T>
constexpr T square(T value) {
  return value * value;
}

}  // namespace keel
