#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <vector>

#include "core/math/moments.h"
#include "core/math/symmetric.h"
#include "core/scoring/backend.h"
#include "core/scoring/calibration.h"
#include "tests/core/matrices.h"
#include "tests/support/status_matchers.h"

namespace earmark {
namespace {

// Of a Gaussian with mean 0, less the constant.
double LogDensity(const MatrixD& covariance, const MatrixD& x) {
  const MatrixD whitener = Whitener(covariance).value();
  return whitener.diagonal().array().log().sum() - (whitener * x).squaredNorm() / 2;
}

TEST(BackendTest, ScoreIsTheTwoCovarianceLikelihoodRatioAndSymmetric) {
  constexpr int kRank = 5;
  constexpr int kSpeakers = 40;
  constexpr int kEach = 4;
  Random random(1);
  const Matrix voices = 2 * Normal(kSpeakers, kRank, random).array() + 1;
  std::vector<int> speakers(kSpeakers * kEach);
  for (int i = 0; i < std::ssize(speakers); ++i) speakers[i] = i / kEach;
  const Matrix vectors = SelectRows(voices, speakers) + Normal(kSpeakers * kEach, kRank, random);
  const std::vector<SpeakerVectors> grouped = BySpeaker(vectors, speakers);
  ASSERT_OK_AND_ASSIGN(const Backend backend, TrainBackend(SequenceOf(grouped)));

  Matrix units = vectors;
  Matrix centres = Matrix::Zero(kSpeakers, kRank);
  for (Index i = 0; i < units.rows(); ++i) {
    units.row(i) = backend.Normalize(vectors.row(i));
    centres.row(speakers[i]) += units.row(i) / kEach;
  }
  const Gaussian of_centres = FitGaussian(centres);
  const MatrixD between = Shrink(of_centres.covariance, kBetweenShrinkage);
  const MatrixD total =
      between +
      Shrink(FitGaussian(units - SelectRows(centres, speakers)).covariance, kWithinShrinkage);
  MatrixD same(2 * kRank, 2 * kRank);
  same << total, between, between, total;

  for (Index i = 1; i < 12; ++i) {
    const MatrixD a = Doubles(units.row(0).transpose()) - of_centres.mean;
    const MatrixD b = Doubles(units.row(i).transpose()) - of_centres.mean;
    MatrixD both(2 * kRank, 1);
    both << a, b;
    const Projection first = backend.Project(units.row(0));
    const Projection second = backend.Project(units.row(i));
    EXPECT_NEAR(RawScore(first, second),
                LogDensity(same, both) - LogDensity(total, a) - LogDensity(total, b), 1e-3);
    EXPECT_EQ(RawScore(first, second), RawScore(second, first));
  }
}

TEST(BackendTest, RefusesFewerVectorsThanDimensions) {
  Random random(2);
  const std::vector<SpeakerVectors> few = BySpeaker(Normal(4, 5, random), std::array{0, 0, 1, 1});
  EXPECT_THAT(TrainBackend(SequenceOf(few)), FailsWith(kTooLittleData, "more than 5"));
}

// Brevity spreads the scores. Noise raises impostors', most of all a middling noise on both sides.
class CalibrationTest : public testing::Test {
 protected:
  float DrawScore(const Conditions& a, const Conditions& b, bool is_target) {
    const auto noisiness = [](const Conditions& side) { return 1 - *side.snr_db / 30; };
    const auto lift = [&](const Conditions& side) {
      return 20 * noisiness(side) * (1 - 1.6 * noisiness(side));
    };
    const double spread = 2 + 1 / std::sqrt(*a.speech_seconds) + 1 / std::sqrt(*b.speech_seconds);
    return lift(a) + lift(b) + 3 * noisiness(a) * noisiness(b) + (is_target ? 10 : 0) +
           spread * random_.Normal();
  }

  Conditions DrawConditions() {
    const double seconds = std::pow(30, random_.Uniform(0, 1));
    return {.speech_seconds = seconds, .snr_db = random_.Uniform(-5, 30)};
  }

  std::vector<LabelledScore> DrawTrials(int count) {
    std::vector<LabelledScore> trials;
    for (int i = 0; i < count; ++i) {
      const Conditions a = DrawConditions();
      const Conditions b = DrawConditions();
      trials.emplace_back(DrawScore(a, b, i % 10 == 0), a, b, i % 10 == 0);
    }
    return trials;
  }

  // The lowest raw score that is accepted. The calibrated score is linear in it.
  [[nodiscard]] double RawThreshold(const Conditions& a, const Conditions& b, double rate) const {
    const auto [at_zero, threshold] = calibration_.Apply(0, a, b, rate);
    return (threshold - at_zero) / (calibration_.Apply(1, a, b, rate).score - at_zero);
  }

  Random random_{3};
  const Calibration calibration_ = FitCalibration(DrawTrials(40'000)).value();
};

TEST_F(CalibrationTest, HoldsTheAskedFalseAcceptRateInEachCondition) {
  constexpr int kTrials = 10'000;
  const std::array<Conditions, 4> sides{{{20, 28}, {2, 28}, {20, 5}, {3, 5}}};
  for (const auto& [a, b] : std::views::cartesian_product(sides, sides)) {
    for (const double rate : {0.2, 0.05, 0.01}) {
      const double threshold = RawThreshold(a, b, rate);
      double accepted = 0;
      for (int i = 0; i < kTrials; ++i) accepted += DrawScore(a, b, false) >= threshold ? 1 : 0;
      EXPECT_THAT(accepted / kTrials, testing::AllOf(testing::Gt(rate / 2), testing::Lt(rate * 2)))
          << *a.speech_seconds << " s at " << *a.snr_db << " dB against " << *b.speech_seconds
          << " s at " << *b.snr_db << " dB";
    }
  }
}

// By Bayes' rule, trials with a ratio near 1 are as common among targets as among impostors.
TEST_F(CalibrationTest, ScoreIsALogLikelihoodRatio) {
  double targets = 0;
  double impostors = 0;
  for (const auto& [raw, a, b, is_target, shares_channel, colour] : DrawTrials(40'000)) {
    if (std::abs(calibration_.Apply(raw, a, b, 0.01).score) > 0.5) continue;
    (is_target ? targets : impostors) += is_target ? 1 / 0.1 : 1 / 0.9;
  }
  EXPECT_NEAR(targets / impostors, 1, 0.25);
}

TEST_F(CalibrationTest, UnknownConditionsAreNeverMoreLenientThanKnownOnes) {
  // The SNR is searched in steps, between which a curve can rise a little. Scores spread by 3.
  constexpr double kSlack = 0.12;
  for (int round = 0; round < 300; ++round) {
    const Conditions a = DrawConditions();
    const Conditions b = DrawConditions();
    const double known = RawThreshold(a, b, 0.01);
    for (const Conditions& vague :
         {Conditions(), {.speech_seconds = a.speech_seconds}, {.snr_db = a.snr_db}}) {
      ASSERT_GE(RawThreshold(vague, b, 0.01), known - kSlack) << *a.snr_db << " dB";
      ASSERT_GE(RawThreshold({}, vague, 0.01), known - kSlack) << *a.snr_db << " dB";
    }
  }
}

TEST_F(CalibrationTest, ThresholdRisesAsTheRateFallsAndIgnoresTheOrderOfSides) {
  const Conditions a = DrawConditions();
  const Conditions b = DrawConditions();
  for (double rate = 0.5; rate > 1e-9; rate /= 2) {  // NOLINT(bugprone-float-loop-counter)
    EXPECT_LT(RawThreshold(a, b, rate), RawThreshold(a, b, rate / 2));
    EXPECT_NEAR(RawThreshold(a, b, rate), RawThreshold(b, a, rate), 1e-9);
  }
}

TEST_F(CalibrationTest, RefusesTooFewTrials) {
  EXPECT_THAT(FitCalibration(DrawTrials(100)), FailsWith(kTooLittleData, "has 10 and 90"));
}

}  // namespace
}  // namespace earmark
