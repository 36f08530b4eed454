#include "core/gmm/gmm.h"

#include <algorithm>
#include <numbers>
#include <utility>

#include "core/math/kernels.h"

namespace earmark {

Gmm::Gmm(const Vector& weights, Matrix means, Matrix variances)
    : weights_(weights / weights.sum()),
      means_(std::move(means)),
      variances_(std::move(variances)),
      coefficients_(2 * dimension() + 1, components()) {
  const Matrix precisions = variances_.cwiseInverse();
  const Matrix pulls = means_.cwiseProduct(precisions);
  const Matrix spreads = LogAbove(2 * std::numbers::pi_v<float> * variances_, 0);
  const Vector constants = weights_.array().log() -
                           0.5F * (spreads + pulls.cwiseProduct(means_)).rowwise().sum().array();
  coefficients_ << pulls.transpose(), -0.5F * precisions.transpose(), constants.transpose();
}

Posteriors Gmm::Align(MatrixView features, const Alignment& alignment) const {
  // A block's likelihoods are pruned while they are still in cache.
  constexpr Index kBlock = 96;
  Matrix terms = Matrix::Ones(kBlock, coefficients_.rows());
  Matrix log_likelihoods(kBlock, components());
  Posteriors posteriors;
  for (Index first = 0; first < features.rows(); first += kBlock) {
    const Index count = std::min(kBlock, features.rows() - first);
    const auto block = features.middleRows(first, count);
    terms.block(0, 0, count, dimension()) = block;
    terms.block(0, dimension(), count, dimension()) = block.cwiseAbs2();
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
