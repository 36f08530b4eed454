#include <array>
#include <ranges>
#include <vector>

#include <Eigen/LU>

#include "core/features/mel.h"
#include "core/gmm/estimator.h"
#include "core/math/rotation.h"
#include "core/math/symmetric.h"
#include "core/noise/database.h"
#include "core/noise/pmc.h"
#include "tests/core/matrices.h"
#include "tests/support/sounds.h"
#include "tests/support/voices.h"

namespace earmark {
namespace {

constexpr Index kRank = 6;
constexpr Index kPairs = 400;
constexpr CompensationOptions kAsPublished{.noise_shrinkage = 0, .rotation_ridge = 0};

MatrixD Apply(const AffineMap& map, MatrixD rows) {
  for (Index i = 0; i < rows.rows(); ++i) rows.row(i) = map(rows.row(i));
  return rows;
}

Gaussian Joint(const MatrixD& clean, const MatrixD& noisy) {
  MatrixD joined(clean.rows(), 2 * kRank);
  joined << clean, noisy;
  return FitGaussian(joined.cast<float>());
}

PairMoments Moments(const MatrixD& clean, const MatrixD& noisy) {
  return PairMoments::FromJoint(Joint(clean, noisy));
}

class CompensationTest : public testing::Test {
 protected:
  MatrixD Draw(Index rows) { return Normal<MatrixD>(rows, kRank, random_); }

  // A distortion, a shift and a scatter.
  MatrixD WithNoise(const MatrixD& vectors, double shift) {
    const AffineMap noise{.linear = MatrixD::Identity(kRank, kRank) + 0.2 * Draw(kRank),
                          .offset = VectorD::Constant(kRank, shift)};
    return Apply(noise, vectors) + 0.3 * Draw(vectors.rows());
  }

  Random random_{1};
  const MatrixD clean_ = Draw(kPairs).array() + 0.5;
  const MatrixD noisy_ = WithNoise(clean_, 4);
  const Gaussian prior_ = FitGaussian(Draw(kPairs).cast<float>());
};

TEST_F(CompensationTest, KabschRecoversAPlantedRotation) {
  for (int round = 0; round < 5; ++round) {
    const AffineMap planted{.linear = NearestRotation(Draw(kRank)), .offset = Draw(kRank).col(0)};
    const MatrixD turned = Apply(planted, clean_);
    const AffineMap fitted = FitKabsch(Moments(clean_, turned), kAsPublished);
    EXPECT_LT(RelativeError(fitted.linear, planted.linear.transpose()), 1e-5);
    EXPECT_LT(RelativeError(Apply(fitted, turned), clean_), 1e-5);
  }
}

TEST_F(CompensationTest, KabschNeverReturnsAReflection) {
  MatrixD mirrored = clean_;
  for (Index axis = 0; axis < kRank; ++axis) {
    mirrored.col(axis) *= -1;
    const Eigen::Matrix<double, kRank, kRank> rotation =
        FitKabsch(Moments(clean_, mirrored), kAsPublished).linear;
    EXPECT_NEAR(rotation.determinant(), 1, 1e-9);
    EXPECT_TRUE(rotation.isUnitary(1e-9));
  }
}

// The gradient of log N(y - x; μ_N, Σ_N) + log N(x; μ_X, Σ_X) is the difference of two pulls.
TEST_F(CompensationTest, ImapZeroesTheGradientOfItsPosterior) {
  const Gaussian noise = FitGaussian((noisy_ - clean_).cast<float>());
  const AffineMap imap = FitImap(prior_, Moments(clean_, noisy_), kAsPublished);
  for (Index i = 0; i < 10; ++i) {
    const VectorD y = noisy_.row(i);
    const VectorD x = imap(y);
    EXPECT_LT(RelativeError(Solve(noise.covariance, y - x - noise.mean),
                            Solve(prior_.covariance, x - prior_.mean)),
              1e-3);
  }
}

TEST_F(CompensationTest, FoldedChainEqualsItsStepsFittedAndAppliedOneByOne) {
  for (const Method method : kMethodNames | std::views::values) {
    MatrixD moved = noisy_;
    for (int iterations = 1; iterations <= 3; ++iterations) {
      if (UsesImap(method)) moved = Apply(FitImap(prior_, Moments(clean_, moved)), moved);
      if (UsesKabsch(method)) moved = Apply(FitKabsch(Moments(clean_, moved)), moved);
      const AffineMap chain = FitChain(prior_, Moments(clean_, noisy_), method, iterations);
      EXPECT_LT(RelativeError(Apply(chain, noisy_), moved), 1e-4)
          << NameOf(method) << " x " << iterations;
    }
  }
}

TEST_F(CompensationTest, EntryGivesTheAskedChainWhateverItKept) {
  const NoiseEntry entry = NoiseEntry::Create({}, 0, Joint(clean_, noisy_)).value();
  const Gaussian other_prior = FitGaussian(clean_.cast<float>());
  const VectorD y = noisy_.row(0);
  for (int round = 0; round < 40; ++round) {
    const Method method = random_.Pick(kMethodNames).second;
    const int iterations = 1 + static_cast<int>(random_.Below(2));
    const Gaussian& prior = random_.Chance(0.8) ? prior_ : other_prior;
    EXPECT_LT(RelativeError(entry.Compensate(y.cast<float>(), prior, method, iterations),
                            FitChain(prior, Moments(clean_, noisy_), method, iterations)(y)),
              0.01);
  }
}

TEST_F(CompensationTest, SelectionFindsThePlantedNoiseAndLeavesCleanVectorsAlone) {
  const VectorKind kind{.extractor_fingerprint = "ours"};
  const std::array noisy{noisy_, WithNoise(clean_, -4), WithNoise(clean_, 10)};
  std::array<NoiseModel, 3> models;
  for (auto&& [model, vectors] : std::views::zip(models, noisy)) {
    // The first two fit just as well, but are for other vectors.
    for (const VectorKind& own : {{"theirs", false}, {"ours", true}, kind}) {
      model.entries.push_back(NoiseEntry::Create(own, 0, Joint(clean_, vectors)).value());
    }
  }
  const std::array<const NoiseModel*, 3> database{&models.at(0), &models.at(1), &models.at(2)};
  const Density clean = Density::Create(prior_).value();
  const auto closest = [&](const MatrixD& vectors, Index row) {
    const auto match = ClosestNoise(vectors.row(row).cast<float>(), kind, database, clean);
    return match ? match->entry : nullptr;
  };
  for (Index row = 0; row < 30; ++row) {
    EXPECT_EQ(closest(clean_, row), nullptr);
    for (const auto& [model, vectors] : std::views::zip(models, noisy)) {
      EXPECT_EQ(closest(vectors, row), &model.entries.back());
    }
  }
}

class PmcTest : public testing::Test {
 protected:
  [[nodiscard]] Matrix Power(const Audio& audio) const {
    return ScaleToUnitVoice(mel_.Analyze(audio.samples));
  }

  [[nodiscard]] Matrix Features(const Matrix& power) const {
    return cepstra_.VoiceFeatures(power, LoudFrames(power));
  }

  [[nodiscard]] UbmAdapter Train() const {
    std::vector<Matrix> voices;
    std::vector<Matrix> features;
    for (const Voice voice : {Voice::kAllison, Voice::kCarlo, Voice::kRussian}) {
      voices.push_back(Power(Speech(voice, 8)));
      features.push_back(Features(voices.back()));
    }
    return {TrainGmm(Stack(features), {.components = 8}), cepstra_, voices};
  }

  const CepstrumMaker cepstra_{CepstrumOptions()};
  const MelAnalyzer mel_{16'000, cepstra_.options().bands};
  const UbmAdapter adapter_ = Train();
};

TEST_F(PmcTest, NoNoiseChangesNothing) {
  const Gmm adapted = adapter_.Adapt(Matrix::Zero(7, cepstra_.options().bands));
  EXPECT_LT(RelativeError(adapted.weights(), adapter_.ubm().weights()), 1e-5);
  EXPECT_LT(RelativeError(adapted.means(), adapter_.ubm().means()), 1e-5);
  EXPECT_LT(RelativeError(adapted.variances(), adapter_.ubm().variances()), 1e-5);
}

TEST_F(PmcTest, RaisesTheLikelihoodOfAnUnheardVoiceInNoise) {
  for (const double snr_db : {0, 10}) {
    const Matrix power = Power(InHiss(Speech(Voice::kJune, 8), snr_db));
    const Matrix features = Features(power);
    const Gmm adapted = adapter_.Adapt(SelectRows(power, PauseFrames(power)));
    const double gain =
        adapted.Align(features).log_likelihood() - adapter_.ubm().Align(features).log_likelihood();
    EXPECT_GT(gain / static_cast<double>(features.rows()), 3) << snr_db << " dB";
  }
}

TEST(AddNoiseTest, TakesTheNoiseInACircle) {
  const Matrix noisy = AddNoise(Matrix::Ones(4, 2), Matrix{{1, 2}, {3, 4}, {5, 6}}, 5);
  EXPECT_EQ(RelativeError(noisy, Matrix{{6, 7}, {2, 3}, {4, 5}, {6, 7}}), 0);
}

}  // namespace
}  // namespace earmark
