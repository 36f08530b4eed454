// Symmetric matrices: covariances and precisions. Eigen's decompositions are slow to compile, so
// they are instantiated in this folder alone.
#pragma once

#include <optional>

#include "core/math/matrix.h"

namespace earmark {

constexpr Index PackedSize(Index dimension) { return dimension * (dimension + 1) / 2; }

// The lower triangle, row after row, and back.
[[nodiscard]] Vector Pack(MatrixView symmetric);
[[nodiscard]] Matrix Unpack(VectorView packed, Index dimension);

// (1 - share) * covariance + share * tr(covariance) / dimension * I.
[[nodiscard]] MatrixD Shrink(const MatrixD& covariance, double share);

// The lower-triangular W with W * covariance * Wᵀ = I, so that WᵀW is the inverse; nothing if
// `covariance` is not positive definite.
[[nodiscard]] std::optional<MatrixD> Whitener(const MatrixD& covariance);

// These need a positive definite matrix.
[[nodiscard]] MatrixD Solve(const MatrixD& positive_definite, const MatrixD& right);
[[nodiscard]] Matrix Inverse(const Matrix& positive_definite);

// Solves by conjugate gradients, to a relative residual of 1e-3. That takes a few products when
// the matrix is close to diagonal.
[[nodiscard]] Vector SolveIteratively(const Matrix& positive_definite, const Vector& right);

struct EigenSystem {
  VectorD values;   // Largest first.
  MatrixD vectors;  // One to a row.
};

[[nodiscard]] EigenSystem Diagonalize(const MatrixD& symmetric);

}  // namespace earmark
