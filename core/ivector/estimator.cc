#include "core/ivector/estimator.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/math/kernels.h"
#include "core/math/symmetric.h"

namespace earmark {
namespace {

// out += left * right, in slices of rows or columns that do not depend on the number of cores.
void MultiplyAddInParallel(const Matrix& left, const Matrix& right, Matrix& out) {
  const bool by_rows = out.rows() > out.cols() || right.rows() > out.cols();
  const Index extent = by_rows ? out.rows() : out.cols();
  const Index slice = by_rows ? 144 : 512;
  ParallelFor((extent + slice - 1) / slice, [&](std::size_t i) {
    const Index first = static_cast<Index>(i) * slice;
    const Index count = std::min(slice, extent - first);
    if (by_rows) {
      MultiplyAdd(left.middleRows(first, count), right, out.middleRows(first, count));
    } else {
      MultiplyAdd(left, right.middleCols(first, count), out.middleCols(first, count));
    }
  });
}

// Sums over recordings of the posterior moments of w.
struct Expectations {
  Matrix weighted_moments;  // [C x packed R]  Σ N_c E[wwᵀ]
  Matrix correlations;      // [R x CD]        Σ E[w] Fᵀ
  VectorD moments;          // [packed R]      Σ E[wwᵀ]
};

void AddBatch(std::span<const CentredStatistics> batch, const Matrix& loadings, const Matrix& grams,
              Expectations& total) {
  const Index size = std::ssize(batch);
  const Index rank = loadings.cols();
  Matrix counts(size, grams.rows());
  Matrix offsets(size, loadings.rows());
  ParallelFor(size, [&](std::size_t i) {
    counts.row(static_cast<Index>(i)) = batch[i].counts;
    offsets.row(static_cast<Index>(i)) = Flat(batch[i].offsets);
  });

  // Each row holds first a recording's evidence, and then the moment that it implies.
  Matrix means = Matrix::Zero(size, rank);
  Matrix moments = Matrix::Zero(size, grams.cols());
  MultiplyAddInParallel(offsets, loadings, means);
  MultiplyAddInParallel(counts, grams, moments);
  ParallelFor(size, [&](std::size_t i) {
    const auto row = static_cast<Index>(i);
    Matrix moment = Inverse(PosteriorPrecision(moments.row(row), rank));
    const Vector mean = moment * means.row(row).transpose();
    moment.noalias() += mean * mean.transpose();
    means.row(row) = mean;
    moments.row(row) = Pack(moment);
  });

  MultiplyAddInParallel(counts.transpose(), moments, total.weighted_moments);
  MultiplyAddInParallel(means.transpose(), offsets, total.correlations);
  for (const auto& moment : moments.rowwise()) total.moments += moment.transpose().cast<double>();
}

}  // namespace

// T_c = (Σ F_c E[w]ᵀ)(Σ N_c E[wwᵀ])⁻¹. Minimum divergence then multiplies T by a root of the mean
// E[wwᵀ]. Any root will do, so take the one that makes the typical posterior precision diagonal:
// that is what lets extraction solve it in a few steps.
Matrix ImproveLoadings(const Matrix& loadings, const Sequence<CentredStatistics>& recordings) {
  constexpr std::size_t kBatch = 288;
  constexpr double kRidge = 1;
  const Index components = recordings.at(0).counts.size();
  const Index dimension = loadings.rows() / components;
  const Index rank = loadings.cols();

  Matrix grams(components, PackedSize(rank));
  ParallelFor(components, [&](std::size_t i) {
    const auto c = static_cast<Index>(i);
    grams.row(c) = PackedGram(loadings.middleRows(c * dimension, dimension));
  });
  Expectations total{.weighted_moments = Matrix::Zero(components, grams.cols()),
                     .correlations = Matrix::Zero(rank, loadings.rows()),
                     .moments = VectorD::Zero(grams.cols())};
  Vector counts = Vector::Zero(components);
  for (std::size_t first = 0; first < recordings.size; first += kBatch) {
    const std::vector<CentredStatistics> batch =
        ParallelMap(std::min(kBatch, recordings.size - first),
                    [&](std::size_t i) { return recordings.at(first + i); });
    for (const CentredStatistics& recording : batch) counts += recording.counts;
    AddBatch(batch, loadings, grams, total);
  }

  Matrix improved(loadings.rows(), rank);
  ParallelFor(components, [&](std::size_t i) {
    const auto c = static_cast<Index>(i);
    MatrixD moment = Unpack(total.weighted_moments.row(c), rank).cast<double>();
    moment.diagonal().array() += kRidge;  // A Gaussian that saw no frames gets no loadings.
    improved.middleRows(c * dimension, dimension) =
        Solve(moment, total.correlations.middleCols(c * dimension, dimension).cast<double>())
            .transpose()
            .cast<float>();
  });

  const Vector mean_moment = (total.moments / recordings.size).cast<float>();
  const EigenSystem prior = Diagonalize(Unpack(mean_moment, rank).cast<double>());
  const Matrix root =
      (prior.values.cwiseSqrt().asDiagonal() * prior.vectors).transpose().cast<float>();
  improved = Product(improved, root);

  const Vector row_counts = counts.transpose().replicate(dimension, 1).reshaped() / counts.sum();
  const Matrix typical = Product(Matrix(improved.transpose() * row_counts.asDiagonal()), improved);
  return Product(improved, Diagonalize(typical.cast<double>()).vectors.transpose().cast<float>());
}

Matrix RandomLoadings(const CentredStatistics& shape, int rank, Random random) {
  return Matrix::NullaryExpr(shape.offsets.size(), rank,
                             [&] { return static_cast<float>(0.02 * random.Normal()); });
}

}  // namespace earmark
