// The Eigen aliases. Requests run in single precision; fitting, in double.
#pragma once

#include <span>

#include <Eigen/Core>

namespace earmark {

using Index = Eigen::Index;

// Row-major throughout: a frame, a Gaussian or an i-vector is one contiguous row.
template <typename Scalar>
using MatrixOf = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

using Matrix = MatrixOf<float>;
using MatrixD = MatrixOf<double>;
using Vector = Eigen::VectorXf;
using VectorD = Eigen::VectorXd;
using RowVector = Eigen::RowVectorXf;

using MatrixView = Eigen::Ref<const Matrix>;
using VectorView = Eigen::Ref<const Vector>;
using MutableMatrixView = Eigen::Ref<Matrix>;

// All of a matrix's values as one vector, row after row.
inline Eigen::Map<const Vector> Flat(const Matrix& matrix) {
  return {matrix.data(), matrix.size()};
}

// The listed rows, in the order given.
inline Matrix SelectRows(const Matrix& matrix, std::span<const int> rows) {
  Matrix selected(std::ssize(rows), matrix.cols());
  for (Index i = 0; i < selected.rows(); ++i) selected.row(i) = matrix.row(rows[i]);
  return selected;
}

// Zero times infinity or NaN is NaN. Unlike Eigen's allFinite, this is vectorised.
inline bool AllFinite(VectorView values) { return (0.F * values).sum() == 0; }

}  // namespace earmark
