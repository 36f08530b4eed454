#include "core/math/symmetric.h"

#include <utility>

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

#include "core/math/kernels.h"

namespace earmark {

Vector Pack(MatrixView symmetric) {
  Vector packed(PackedSize(symmetric.rows()));
  for (Index row = 0; row < symmetric.rows(); ++row) {
    packed.segment(PackedSize(row), row + 1) = symmetric.row(row).head(row + 1);
  }
  return packed;
}

Matrix Unpack(VectorView packed, Index dimension) {
  Matrix symmetric(dimension, dimension);
  for (Index row = 0; row < dimension; ++row) {
    symmetric.row(row).head(row + 1) = packed.segment(PackedSize(row), row + 1);
    symmetric.col(row).head(row) = packed.segment(PackedSize(row), row);
  }
  return symmetric;
}

MatrixD Shrink(const MatrixD& covariance, double share) {
  MatrixD shrunk = (1 - share) * covariance;
  shrunk.diagonal().array() += share * covariance.diagonal().mean();
  return shrunk;
}

std::optional<MatrixD> Whitener(const MatrixD& covariance) {
  const Eigen::LLT<MatrixD> cholesky(covariance);
  if (cholesky.info() != Eigen::Success) return std::nullopt;
  MatrixD whitener =
      cholesky.matrixL().solve(MatrixD::Identity(covariance.rows(), covariance.cols()));
  if (!whitener.allFinite()) return std::nullopt;
  return whitener;
}

MatrixD Solve(const MatrixD& positive_definite, const MatrixD& right) {
  return Eigen::LLT<MatrixD>(positive_definite).solve(right);
}

// By halves, which leaves nearly all the work to matrix products: for [A Bᵀ; B D], with
// X = B A⁻¹ and S = (D - X Bᵀ)⁻¹, the inverse is [A⁻¹ + XᵀS X, -XᵀS; -S X, S].
Matrix Inverse(const Matrix& positive_definite) {  // NOLINT(misc-no-recursion)
  const Index size = positive_definite.rows();
  if (size == 1) return positive_definite.cwiseInverse();
  const Index top = size / 2;
  const Index bottom = size - top;
  Matrix inverse(size, size);
  auto upper = inverse.topLeftCorner(top, top);
  auto lower = inverse.bottomRightCorner(bottom, bottom);
  auto mixed = inverse.bottomLeftCorner(bottom, top);
  upper = Inverse(positive_definite.topLeftCorner(top, top));
  const Matrix minus_x = -Product(positive_definite.bottomLeftCorner(bottom, top), upper);
  Matrix complement = positive_definite.bottomRightCorner(bottom, bottom);
  MultiplyAdd(minus_x, positive_definite.topRightCorner(top, bottom), complement);
  lower = Inverse(complement);
  Multiply(lower, minus_x, mixed);
  inverse.topRightCorner(top, bottom) = mixed.transpose();
  MultiplyAdd(inverse.topRightCorner(top, bottom), minus_x, upper);
  return inverse;
}

Vector SolveIteratively(const Matrix& positive_definite, const Vector& right) {
  constexpr float kTolerance = 1e-3F;
  const Vector preconditioner = positive_definite.diagonal().cwiseInverse();
  Vector solution = Vector::Zero(right.size());
  Vector residual = right;
  Vector direction = preconditioner.cwiseProduct(residual);
  Vector image(right.size());
  float energy = residual.dot(direction);
  const float enough = kTolerance * kTolerance * energy;
  for (Index step = 0; step < 2 * right.size() && energy > enough; ++step) {
    image.noalias() = positive_definite * direction;
    const float length = energy / direction.dot(image);
    solution += length * direction;
    residual -= length * image;
    const float previous = std::exchange(energy, residual.cwiseAbs2().dot(preconditioner));
    direction = preconditioner.cwiseProduct(residual) + energy / previous * direction;
  }
  return solution;
}

EigenSystem Diagonalize(const MatrixD& symmetric) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(symmetric);
  return {.values = solver.eigenvalues().reverse(),
          .vectors = solver.eigenvectors().transpose().colwise().reverse()};
}

}  // namespace earmark
