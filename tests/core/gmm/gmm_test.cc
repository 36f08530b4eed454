#include <cmath>
#include <numbers>

#include "core/gmm/estimator.h"
#include "tests/core/matrices.h"

namespace earmark {
namespace {

constexpr Alignment kUnpruned{.beam = 1e4};

Gmm RandomGmm(Index components, Index dimension, Random& random) {
  const auto positive = [&](Index rows, Index cols) -> Matrix {
    return (0.3F * Normal(rows, cols, random)).array().exp();
  };
  const Vector weights = positive(components, 1);
  const Matrix variances = positive(components, dimension);
  return {weights, Normal(components, dimension, random), variances};
}

// [frames x components], with the weights.
MatrixD PlainLogLikelihoods(const Gmm& gmm, const Matrix& features) {
  MatrixD logs(features.rows(), gmm.components());
  for (Index t = 0; t < logs.rows(); ++t) {
    for (Index c = 0; c < logs.cols(); ++c) {
      logs(t, c) = std::log(gmm.weights()[c]);
      for (Index d = 0; d < gmm.dimension(); ++d) {
        const double variance = gmm.variances()(c, d);
        logs(t, c) -= (std::log(2 * std::numbers::pi * variance) +
                       std::pow(features(t, d) - gmm.means()(c, d), 2) / variance) /
                      2;
      }
    }
  }
  return logs;
}

double PlainLogLikelihood(const Gmm& gmm, const Matrix& features) {
  return PlainLogLikelihoods(gmm, features).array().exp().rowwise().sum().log().sum();
}

MatrixD PlainPosteriors(MatrixD logs, const Alignment& alignment) {
  for (auto row : logs.rowwise()) {
    const double best = row.maxCoeff();
    for (double& value : row) {
      const double gap = alignment.sharpness * (best - value);
      value = gap <= alignment.beam ? std::exp(-gap) : 0;
    }
    row /= row.sum();
  }
  return logs;
}

using AlignmentTest = InstructionSetTest;
ON_EVERY_INSTRUCTION_SET(AlignmentTest);

TEST_P(AlignmentTest, StatisticsAgreeWithPlainAlgebra) {
  Random random(1);
  for (const auto& [components, dimension] : {std::pair(1, 1), {5, 17}, {64, 3}, {83, 19}}) {
    const Gmm gmm = RandomGmm(components, dimension, random);
    const Matrix features = Normal(101, dimension, random);
    const MatrixD logs = PlainLogLikelihoods(gmm, features);
    for (const Alignment& alignment : {kUnpruned, kUbmAlignment, {.beam = 0}}) {
      SCOPED_TRACE(testing::Message() << components << " Gaussians, beam " << alignment.beam);
      const MatrixD shares = PlainPosteriors(logs, alignment).transpose();
      const Statistics statistics = gmm.Collect(features, Statistics::Order::kSecond, alignment);
      EXPECT_LT(RelativeError(statistics.counts(), VectorD(shares.rowwise().sum())), 1e-4);
      EXPECT_LT(RelativeError(statistics.sums(), shares * Doubles(features)), 1e-4);
      EXPECT_LT(RelativeError(statistics.squares(), shares * Doubles(features.cwiseAbs2())), 1e-4);
    }
    EXPECT_NEAR(gmm.Align(features, kUnpruned).log_likelihood(), PlainLogLikelihood(gmm, features),
                0.01);
  }
}

TEST(AlignedFeaturesTest, AloneDecideThePosteriorsOfAllFeatures) {
  Random random(4);
  const std::vector aligned{0, 3, 4};
  const Gmm whole = RandomGmm(9, 6, random);
  const Gmm marginal(whole.weights(), whole.means()(Eigen::all, aligned),
                     whole.variances()(Eigen::all, aligned));
  const Matrix features = Normal(50, 6, random);
  const MatrixD shares =
      PlainPosteriors(PlainLogLikelihoods(marginal, features(Eigen::all, aligned)), kUnpruned);
  const Statistics statistics = Gmm(whole.weights(), whole.means(), whole.variances(), aligned)
                                    .Collect(features, Statistics::Order::kFirst, kUnpruned);
  EXPECT_LT(RelativeError(statistics.sums(), shares.transpose() * Doubles(features)), 1e-4);
}

// Three clusters of 100, 200 and 300 frames, at 0, 8 and 16 in every dimension.
Matrix Clusters(Random& random) {
  Matrix features = Normal(600, 3, random);
  features.bottomRows(500).array() += 8;
  features.bottomRows(300).array() += 8;
  return features;
}

TEST(GmmEstimatorTest, EmStepNeverLowersTheLikelihood) {
  Random random(2);
  const Matrix features = Clusters(random);
  Gmm gmm = RandomGmm(6, 3, random);
  double previous = PlainLogLikelihood(gmm, features);
  const double start = previous;
  for (int round = 0; round < 12; ++round) {
    gmm = Maximize(gmm.Collect(features, Statistics::Order::kSecond, kUnpruned), gmm,
                   RowVector::Constant(3, 0.01F));
    const double likelihood = PlainLogLikelihood(gmm, features);
    EXPECT_GE(likelihood, previous - 0.01) << round;
    previous = likelihood;
  }
  EXPECT_GT(previous, start);
}

TEST(GmmEstimatorTest, TrainingFitsAsWellAsThePlantedMixture) {
  Random random(3);
  const Matrix features = Clusters(random);
  const Gmm planted(Vector{{1, 2, 3}}, Matrix{{0, 0, 0}, {8, 8, 8}, {16, 16, 16}},
                    Matrix::Ones(3, 3));
  const Gmm trained =
      TrainGmm(features, {.components = 5, .rounds_per_split = 20, .final_rounds = 30});
  EXPECT_EQ(trained.components(), 5);
  EXPECT_GT(PlainLogLikelihood(trained, features), PlainLogLikelihood(planted, features) - 10);
}

}  // namespace
}  // namespace earmark
