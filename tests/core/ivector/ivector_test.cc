#include <cmath>
#include <vector>

#include "core/ivector/estimator.h"
#include "core/math/symmetric.h"
#include "tests/core/matrices.h"

namespace earmark {
namespace {

constexpr Index kComponents = 13;
constexpr Index kDimension = 7;

Matrix RandomLoadings(Index rank, Random& random) {
  return 0.2F * Normal(kComponents * kDimension, rank, random);
}

// Drawn from the model. Some Gaussians get no frames.
CentredStatistics Draw(const Matrix& loadings, Random& random) {
  const MatrixD shifts = Doubles(loadings) * Normal<MatrixD>(loadings.cols(), 1, random);
  CentredStatistics statistics{.counts = Vector(kComponents),
                               .offsets = Matrix(kComponents, kDimension)};
  for (Index c = 0; c < kComponents; ++c) {
    const double count = random.Chance(0.2) ? 0 : random.Uniform(0, 40);
    statistics.counts[c] = count;
    for (Index d = 0; d < kDimension; ++d) {
      statistics.offsets(c, d) =
          count * shifts(c * kDimension + d, 0) + std::sqrt(count) * random.Normal();
    }
  }
  return statistics;
}

struct Posterior {
  VectorD mean;
  // Of the statistics, less a term that does not depend on the loadings.
  double log_likelihood;
};

Posterior PlainPosterior(const MatrixD& loadings, const CentredStatistics& statistics) {
  MatrixD weighted = loadings;
  for (Index row = 0; row < weighted.rows(); ++row) {
    weighted.row(row) *= statistics.counts[row / kDimension];
  }
  MatrixD precision = loadings.transpose() * weighted;
  precision.diagonal().array() += 1;
  const MatrixD evidence = loadings.transpose() * Doubles(Flat(statistics.offsets));
  const MatrixD mean = Solve(precision, evidence);
  return {.mean = mean,
          .log_likelihood = mean.cwiseProduct(evidence).sum() / 2 +
                            Whitener(precision).value().diagonal().array().log().sum()};
}

TEST(TotalVariabilityTest, ExtractorAgreesWithPlainAlgebra) {
  Random random(1);
  for (const Index rank : {2, 17, 40}) {
    const Matrix loadings = RandomLoadings(rank, random);
    const TotalVariability model(ByteMatrix(loadings), kComponents);
    for (int round = 0; round < 3; ++round) {
      const CentredStatistics statistics = Draw(loadings, random);
      // The tables are in bytes.
      EXPECT_LT(RelativeError(model.Extract(statistics),
                              PlainPosterior(Doubles(loadings), statistics).mean),
                0.03)
          << rank;
    }
  }
}

TEST(TotalVariabilityTest, NoFramesGiveThePriorMean) {
  Random random(2);
  const TotalVariability model(ByteMatrix(RandomLoadings(5, random)), kComponents);
  EXPECT_EQ(
      model.Extract({Vector::Zero(kComponents), Matrix::Zero(kComponents, kDimension)}).norm(), 0);
}

TEST(TotalVariabilityTest, StatisticsAreCentredAndScaledByTheirGaussian) {
  const Gmm ubm(Vector::Ones(2), Matrix{{0, 1}, {50, 50}}, Matrix{{4, 1}, {1, 9}});
  const CentredStatistics statistics = CollectCentred(ubm, Matrix{{2, 1}, {4, 0}, {49, 56}});
  EXPECT_LT(RelativeError(statistics.counts, Vector{{2, 1}}), 1e-6);
  EXPECT_LT(RelativeError(statistics.offsets, Matrix{{3, -1}, {-1, 2}}), 1e-6);
}

TEST(TotalVariabilityTest, EmStepNeverLowersTheLikelihoodAndReachesThePlantedOne) {
  Random random(3);
  const Matrix planted = RandomLoadings(3, random);
  std::vector<CentredStatistics> recordings(300);  // More than one batch.
  for (CentredStatistics& recording : recordings) recording = Draw(planted, random);
  const auto likelihood = [&](const Matrix& loadings) {
    const MatrixD doubles = Doubles(loadings);
    double total = 0;
    for (const auto& recording : recordings) {
      total += PlainPosterior(doubles, recording).log_likelihood;
    }
    return total;
  };
  Matrix loadings = RandomLoadings(3, random);
  double previous = likelihood(loadings);
  for (int round = 0; round < 6; ++round) {
    loadings = ImproveLoadings(loadings, SequenceOf(recordings));
    const double improved = likelihood(loadings);
    EXPECT_GE(improved, previous - 0.01) << round;
    previous = improved;
  }
  EXPECT_GT(previous, likelihood(planted));
}

}  // namespace
}  // namespace earmark
