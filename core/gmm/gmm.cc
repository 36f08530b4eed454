#include "core/gmm/gmm.h"

#include <algorithm>
#include <numbers>
#include <ranges>
#include <utility>

#include "core/math/kernels.h"

namespace earmark {

Gmm::Gmm(const Vector& weights, Matrix means, Matrix variances, std::vector<int> aligned)
    : weights_(weights / weights.sum()),
      means_(std::move(means)),
      variances_(std::move(variances)),
      aligned_(std::move(aligned)) {
  if (aligned_.empty()) aligned_.assign_range(std::views::iota(0, static_cast<int>(dimension())));
  // These have a column for each Gaussian.
  const Matrix centres = means_(Eigen::all, aligned_).transpose();
  const Matrix spreads = variances_(Eigen::all, aligned_).transpose();
  const Matrix pulls = centres.cwiseQuotient(spreads);
  const Matrix costs =
      LogAbove(2 * std::numbers::pi_v<float> * spreads, 0) + pulls.cwiseProduct(centres);
  coefficients_.resize(2 * centres.rows() + 1, components());
  coefficients_ << pulls, -0.5F * spreads.cwiseInverse(),
      weights_.transpose().array().log() - 0.5F * costs.colwise().sum().array();
}

Posteriors Gmm::Align(MatrixView features, const Alignment& alignment) const {
  // A block's likelihoods are pruned while they are still in cache.
  constexpr Index kBlock = 96;
  const Index width = std::ssize(aligned_);
  Matrix terms = Matrix::Ones(kBlock, coefficients_.rows());
  Matrix log_likelihoods(kBlock, components());
  Posteriors posteriors;
  for (Index first = 0; first < features.rows(); first += kBlock) {
    const Index count = std::min(kBlock, features.rows() - first);
    for (Index row = 0; row < count; ++row) {
      for (Index i = 0; i < width; ++i) {
        const float value = features(first + row, aligned_[i]);
        terms(row, i) = value;
        terms(row, width + i) = value * value;
      }
    }
    Multiply(terms.topRows(count), coefficients_, log_likelihoods.topRows(count));
    posteriors.Append(log_likelihoods.topRows(count), alignment);
  }
  return posteriors;
}

Statistics Gmm::Collect(MatrixView features, Statistics::Order order,
                        const Alignment& alignment) const {
  Statistics statistics(components(), dimension(), order);
  statistics.Add(features, Align(features, alignment));
  return statistics;
}

}  // namespace earmark
