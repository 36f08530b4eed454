#include "core/math/regression.h"

#include <algorithm>
#include <cmath>

#include "core/math/symmetric.h"

namespace earmark {
namespace {

// The x that minimises Σ weights_i (design_i x - targets_i)². A touch of ridge settles the terms
// that the observations do not vary.
VectorD WeightedFit(const MatrixD& design, const VectorD& weights, const VectorD& targets) {
  const MatrixD weighted = weights.asDiagonal() * design;
  return Solve(Shrink(weighted.transpose() * design, 1e-9), weighted.transpose() * targets);
}

}  // namespace

// By iteratively reweighted least squares.
VectorD FitQuantile(const MatrixD& design, const VectorD& values, double share) {
  VectorD plane = WeightedFit(design, VectorD::Ones(values.size()), values);
  const double smoothing = 0.02 * (values - design * plane).cwiseAbs().mean();
  const auto weight = [&](double residual) {
    return (residual > 0 ? 1 - share : share) / std::max(std::abs(residual), smoothing);
  };
  for (int round = 0; round < 25; ++round) {
    plane = WeightedFit(design, (values - design * plane).unaryExpr(weight), values);
  }
  return plane;
}

// By Newton's method.
VectorD FitLogOdds(const MatrixD& design, const VectorD& labels) {
  const auto ones = labels.array();
  const Eigen::ArrayXd balance = ones / ones.mean() + (1 - ones) / (1 - ones.mean());
  VectorD coefficients = VectorD::Zero(design.cols());
  for (int round = 0; round < 10; ++round) {
    const Eigen::ArrayXd odds = design * coefficients;
    const Eigen::ArrayXd chances = 1 / (1 + (-odds).exp());
    const Eigen::ArrayXd curvature = (chances * (1 - chances)).max(1e-4);
    coefficients = WeightedFit(design, balance * curvature, odds + (ones - chances) / curvature);
  }
  return coefficients;
}

}  // namespace earmark
