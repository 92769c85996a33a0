#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <array>

#include "math/dense.h"
#include "math/symmetric.h"
#include "support/carved.h"
#include "support/numeric.h"

namespace keel::test {
namespace {

using Eigen::MatrixXd;

/// Both sides of a tile's rows and columns, and of a panel's depth.
constexpr std::array kSizes{1, 3, 4, 5, 8, 9, 21, 64, 65};

MatrixXd drawn(int rows, int columns, Random& random) {
  return MatrixXd::NullaryExpr(rows, columns, [&] { return random.normal(); });
}

/// A copy of a matrix in padded storage.
class Tiled {
 public:
  explicit Tiled(const MatrixXd& matrix)
      : rows_(static_cast<int>(matrix.rows())),
        columns_(static_cast<int>(matrix.cols())),
        dense_(rows_, columns_) {
    dense_->zero(rows_, columns_);
    matrix_view() = matrix;
  }

  const Dense& dense() { return *dense_; }

  using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  Eigen::Map<RowMajor, 0, Eigen::OuterStride<>> matrix_view() {
    return {dense_->row(0), rows_, columns_, Eigen::OuterStride<>(dense_->stride())};
  }

 private:
  int rows_;
  int columns_;
  Carved<Dense> dense_;
};

MatrixXd gram_of(const MatrixXd& W) { return W.transpose().lazyProduct(W); }

Eigen::VectorXd eigens_values(const MatrixXd& symmetric) {
  return Eigen::SelfAdjointEigenSolver<MatrixXd>(symmetric, Eigen::EigenvaluesOnly).eigenvalues();
}

template <int N>
void expect_spectrum(const Mat<N>& matrix) {
  const Spectrum<N> spectrum = spectrum_of<N>(matrix);
  const double tolerance = 1e-14 * matrix.norm();
  const Mat<N>& V = spectrum.vectors;
  EXPECT_TRUE(is_close(spectrum.values, eigens_values(matrix), tolerance));
  EXPECT_TRUE(is_close(matrix * V, V * spectrum.values.asDiagonal(), tolerance));
  EXPECT_TRUE(is_close(gram_of(V), Mat<N>::Identity(), 1e-14));
}

TEST(Spectrum, MatchesEigenForDefiniteSingularAndIndefiniteMatrices) {
  Random random(1);
  for (int i = 0; i < 100; ++i) {
    expect_spectrum<2>(random.covariance<2>());
    expect_spectrum<3>(random.covariance<3>(1e-6));
    expect_spectrum<3>(random.covariance<3, 1>());
    expect_spectrum<6>(random.covariance<6>(1e5));
    expect_spectrum<6>(random.covariance<6, 4>());
    expect_spectrum<6>(random.covariance<6>() - random.covariance<6>());
  }
  expect_spectrum<6>(Mat6::Zero());
  expect_spectrum<3>(Mat3::Identity());
}

TEST(Spectrum, TheLargestSigmaIsTheLongestAxis) {
  const Vec3 axis(2, -3, 6);
  EXPECT_NEAR(largest_sigma(axis * axis.transpose()), 7, 1e-14);
  EXPECT_EQ(largest_sigma(-1e-20 * Mat3::Identity()), 0);
}

TEST(ThinAxis, FindsTheNormalOfAnyPlane) {
  Random random(2);
  for (int i = 0; i < 200; ++i) {
    const Mat3 R = Quat(random.normals<4>().normalized()).toRotationMatrix();
    const Vec3 values(i % 2 * random.uniform(0, 0.01), random.uniform(0.1, 0.9), 1);
    const ThinAxis thin = thin_axis_of(R * values.asDiagonal() * R.transpose());
    EXPECT_LT(thin.axis.cross(R.col(0)).norm(), 1e-9);
    EXPECT_NEAR(thin.axis.norm(), 1, 1e-12);
    EXPECT_NEAR(thin.least, values(0), 1e-9);
    EXPECT_NEAR(thin.middle, values(1), 1e-9);
  }
}

TEST(ThinAxis, APointOrALineHasNone) {
  Random random(3);
  EXPECT_EQ(thin_axis_of(Mat3::Zero()).axis.norm(), 0);
  EXPECT_EQ(thin_axis_of(random.covariance<3, 1>()).axis.norm(), 0);
}

TEST(SolveDefinite, RecoversAKnownSolution) {
  Random random(4);
  for (int i = 0; i < 100; ++i) {
    const Mat6 A = random.covariance<6, 4>(10) + Mat6::Identity();
    const Vec6 x = random.normals<6>();
    EXPECT_TRUE(is_close(solve_definite(A, A * x), x, 1e-11));
  }
}

TEST(Dense, ProductsMatchEigenAtEverySizeAroundATile) {
  Random random(5);
  for (const int rows : kSizes) {
    for (const int depth : kSizes) {
      const int columns = 70 - rows;
      MatrixXd A = drawn(rows, depth, random);
      A.col(depth / 2) *= rows % 2;  // Zero terms are skipped.
      const MatrixXd B = drawn(depth, columns, random);
      const MatrixXd C = drawn(rows, columns, random);
      Tiled sum(C);
      add_product(Tiled(A).dense(), Tiled(B).dense(), {rows, columns, depth}, sum.dense());
      EXPECT_TRUE(is_close(sum.matrix_view(), C + A.lazyProduct(B), 1e-12));
    }
  }
}

TEST(Dense, AGramMatrixMatchesEigenAndIsExactlySymmetric) {
  Random random(6);
  for (const int size : kSizes) {
    for (const int depth : kSizes) {
      const MatrixXd W = drawn(depth, size, random);
      const MatrixXd C = gram_of(drawn(2, size, random));
      Tiled sum(C);
      add_gram(Tiled(W).dense(), depth, size, -1, sum.dense());
      EXPECT_TRUE(is_close(sum.matrix_view(), C - gram_of(W), 1e-12));
      EXPECT_TRUE(is_close(sum.matrix_view(), sum.matrix_view().transpose(), 0));
    }
  }
}

TEST(Dense, TransposesOddShapes) {
  Random random(7);
  for (const int rows : kSizes) {
    const MatrixXd A = drawn(rows, 11, random);
    Tiled result(MatrixXd::Zero(11, rows));
    transpose(Tiled(A).dense(), rows, 11, result.dense());
    EXPECT_TRUE(is_close(result.matrix_view(), A.transpose(), 0));
  }
}

TEST(Dense, EliminationGivesEigensCholeskyFactorAndSolves) {
  Random random(8);
  for (const int size : kSizes) {
    MatrixXd both = drawn(size, size + 3, random);
    both.leftCols(size) = gram_of(drawn(2 * size + 3, size, random));
    const MatrixXd L = Eigen::LLT<MatrixXd>(both.leftCols(size)).matrixL();
    Tiled result(both);
    EXPECT_EQ(eliminate(result.dense(), size, size + 3, 1e-9), size);
    EXPECT_TRUE(is_close(result.matrix_view().leftCols(size), L.transpose(), 1e-11));
    EXPECT_TRUE(is_close(L.lazyProduct(MatrixXd(result.matrix_view())), both, 1e-11));
  }
}

TEST(Dense, EliminationFindsTheRankOfASemidefiniteMatrix) {
  Random random(9);
  MatrixXd root = drawn(6, 13, random);
  root.col(0).setZero();
  root.col(4) = root.col(2);
  Tiled result(gram_of(root));
  EXPECT_EQ(eliminate(result.dense(), 13, 13, 1e-8), 6);
  EXPECT_TRUE(is_close(gram_of(result.matrix_view()), gram_of(root), 1e-9));
}

}  // namespace
}  // namespace keel::test
