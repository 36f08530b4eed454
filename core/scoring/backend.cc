#include "core/scoring/backend.h"

#include <algorithm>
#include <ranges>

#include "core/math/kernels.h"
#include "core/math/symmetric.h"

namespace earmark {
namespace {

// Σ_i shares_i row_iᵀ row_i.
MatrixD Scatter(const Matrix& rows, const Vector& shares) {
  return Product(Matrix(rows.transpose() * shares.asDiagonal()), rows).cast<double>();
}

}  // namespace

Vector Backend::Normalize(const Vector& raw) const {
  return (whitener * (raw - mean)).normalized();
}

// In the basis, each dimension stands alone. With between-speaker variance b and within-speaker
// variance 1, its log-likelihood ratio for values u and v is
//   b/(2b + 1) uv - b²/(2(b + 1)(2b + 1)) (u² + v²) + log((b + 1)/√(2b + 1)).
Projection Backend::Project(const Vector& normalized) const {
  const Eigen::ArrayXf u = basis * (normalized.normalized() - centre);
  const auto b = between.array();
  const Eigen::ArrayXf agreement = b / (2 * b + 1);
  const float constant = ((b + 1).square() / (2 * b + 1)).log().sum() / 2;
  return {.coordinates = agreement.sqrt() * u,
          .bias = (constant - (agreement * b / (b + 1) * u.square()).sum()) / 2};
}

absl::StatusOr<Backend> TrainBackend(const Matrix& vectors, std::span<const int> speakers,
                                     const Vector& weights, const BackendOptions& options) {
  const Index dimension = vectors.cols();
  const Vector shares = weights / weights.sum();
  Backend backend{.mean = vectors.transpose() * shares};
  const Matrix centred = vectors.rowwise() - backend.mean.transpose();
  const std::optional<MatrixD> whitener =
      Whitener(Shrink(Scatter(centred, shares), options.total_shrinkage));
  if (vectors.rows() <= dimension || !whitener) {
    return Error(kTooLittleData, "the back end needs more than {} different vectors, and has {}",
                 dimension, vectors.rows());
  }
  backend.whitener = whitener->cast<float>();

  Matrix units = Product(centred, Matrix(backend.whitener.transpose())).rowwise().normalized();
  backend.centre = units.transpose() * shares;
  units.rowwise() -= backend.centre.transpose();

  const Index speaker_count = std::ranges::max(speakers) + 1;
  Matrix voices = Matrix::Zero(speaker_count, dimension);
  Vector voice_shares = Vector::Zero(speaker_count);
  for (const auto [row, speaker] : std::views::enumerate(speakers)) {
    voices.row(speaker) += shares[row] * units.row(row);
    voice_shares[speaker] += shares[row];
  }
  voices.array().colwise() /= voice_shares.array().max(1e-30F);
  for (const auto [row, speaker] : std::views::enumerate(speakers))
    units.row(row) -= voices.row(speaker);

  const std::optional<MatrixD> within =
      Whitener(Shrink(Scatter(units, shares), options.within_shrinkage));
  if (!within) return Error(kTooLittleData, "the back end needs speakers with two vectors or more");
  const MatrixD between = Shrink(Scatter(voices, voice_shares), options.between_shrinkage);
  const EigenSystem system = Diagonalize(*within * between * MatrixD(within->transpose()));
  backend.basis = (system.vectors * *within).cast<float>();
  backend.between = system.values.cwiseMax(0).cast<float>();
  return backend;
}

}  // namespace earmark
