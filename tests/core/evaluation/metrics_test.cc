#include "core/evaluation/metrics.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/audio/decode.h"
#include "core/evaluation/bootstrap.h"
#include "core/evaluation/labels.h"
#include "core/evaluation/plot.h"
#include "core/evaluation/telephone.h"
#include "tests/support/status_matchers.h"
#include "tests/support/voices.h"

namespace earmark {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

// Those above 0 are accepted.
PerMeasure<double> MeasuresOf(const std::vector<double>& targets,
                              const std::vector<double>& impostors) {
  std::vector<ScoredTrial> trials;
  trials.reserve(targets.size() + impostors.size());
  for (const double score : targets) trials.emplace_back(Label{true, 0, 0}, score, score > 0);
  for (const double score : impostors) trials.emplace_back(Label{false, 0, 1}, score, score > 0);
  return Ranking(trials).Measures();
}

// True log-likelihood ratios, from unit Gaussians that are 2 apart. With a `spread`, some speakers
// are easier than others.
std::vector<ScoredTrial> GaussianTrials(int speakers, int count, double spread, Random random) {
  std::vector<ScoredTrial> trials;
  for (int i = 0; i < count; ++i) {
    const int speaker = i % speakers;
    const bool is_target = random.Chance(0.5);
    const int other = (speaker + 1 + static_cast<int>(random.Below(speakers - 1))) % speakers;
    const double ease = spread * random.Fork(speaker).Normal();
    const double score = 2 * (random.Normal() + (is_target ? 1 + ease : -1));
    trials.emplace_back(Label{is_target, speaker, is_target ? speaker : other}, score, score > 0);
  }
  return trials;
}

TEST(Metrics, AgreeWithAWorkedExample) {
  const auto measures = MeasuresOf({6, 4, 3, -1}, {5, -2, -3, -4});
  EXPECT_DOUBLE_EQ(measures[kEer], 0.25);
  EXPECT_DOUBLE_EQ(measures[kMinDcf], 0.75);
  EXPECT_DOUBLE_EQ(measures[kActualDcf], 0.75 + (99 * 0.25));
  EXPECT_DOUBLE_EQ(measures[kFalseAccepts], 0.25);
  EXPECT_DOUBLE_EQ(measures[kFalseRejects], 0.25);
  EXPECT_NEAR(MeasuresOf({std::log(3)}, {std::log(7)})[kCllr], (std::log2(4.0 / 3) + 3) / 2, 1e-12);
}

TEST(Metrics, AgreeWithTheoryOnGaussianScores) {
  const auto measures = Ranking(GaussianTrials(10, 40'000, 0, Random(1))).Measures();
  EXPECT_NEAR(measures[kEer], 0.1587, 0.005);
  EXPECT_NEAR(measures[kCllr], 0.514, 0.01);
  EXPECT_LE(measures[kMinDcf], measures[kActualDcf]);
}

TEST(Metrics, EqualScoresCannotBeToldApart) {
  const auto measures = MeasuresOf({0, 0, 0}, {0, 0});
  EXPECT_DOUBLE_EQ(measures[kEer], 0.5);
  EXPECT_DOUBLE_EQ(measures[kMinDcf], 1);
  EXPECT_DOUBLE_EQ(measures[kCllr], 1);
}

TEST(Metrics, NoThresholdAcceptsATrialWithoutAScore) {
  const auto measures = MeasuresOf({900, kNoScore, kNoScore, kNoScore}, {-900, kNoScore});
  EXPECT_THAT(measures, ElementsAre(0.75, 0.75, 0.75, (0.75 + 0.5) / 2, 0, 0.75));
  EXPECT_THAT(MeasuresOf({kNoScore}, {kNoScore}), ElementsAre(1, 1, 1, 1, 0, 1));
}

TEST(Metrics, DecisionsComeFromTheVerdictsAndNotFromTheScores) {
  const std::vector<ScoredTrial> trials{{{true, 0, 0}, 9, false}, {{false, 0, 1}, -9, true}};
  const auto measures = Ranking(trials).Measures();
  EXPECT_EQ(measures[kEer], 0);
  EXPECT_EQ(measures[kFalseAccepts], 1);
  EXPECT_EQ(measures[kFalseRejects], 1);
}

TEST(Bootstrap, WeightsStandForCopiesOfSpeakers) {
  const std::vector<ScoredTrial> trials = GaussianTrials(4, 300, 1, Random(2));
  const std::vector copies{2, 0, 3, 1};
  std::vector<ScoredTrial> copied;
  for (const ScoredTrial& trial : trials) {
    const auto [is_target, a, b] = trial.label;
    copied.insert(copied.end(), is_target ? copies[a] : copies[a] * copies[b], trial);
  }
  EXPECT_THAT(Ranking(trials).Measures(copies),
              Pointwise(DoubleNear(1e-9), Ranking(copied).Measures()));
}

TEST(Bootstrap, IntervalsHoldTheTruthThoughSpeakersDiffer) {
  // A target's score over 2 is Gaussian about 1, with a variance of 2.
  const double truth = std::erfc(0.5) / 2;
  int held = 0;
  for (int seed = 0; seed < 20; ++seed) {
    const Ranking ranking(GaussianTrials(30, 3'000, 1, Random(seed)));
    const Estimate rejects = Bootstrap(ranking, Random(0)).Estimates()[kFalseRejects];
    held += rejects.low < truth && truth < rejects.high ? 1 : 0;
    EXPECT_LT(rejects.high - rejects.low, 0.3);
  }
  EXPECT_GE(held, 16);
}

TEST(Bootstrap, AMeanIsOfEachResample) {
  const auto bootstrap = [](int seed) {
    return Bootstrap(Ranking(GaussianTrials(8, 200, 1, Random(seed))), Random(0));
  };
  const auto eer = [](const Bootstrap& samples) { return samples.Estimates()[kEer]; };
  const Bootstrap a = bootstrap(1);
  const Bootstrap b = bootstrap(2);
  EXPECT_DOUBLE_EQ(eer(Bootstrap::Mean(std::array{a, b})).value, (eer(a).value + eer(b).value) / 2);
  EXPECT_DOUBLE_EQ(eer(Bootstrap::Mean(std::array{a, bootstrap(1)})).high, eer(a).high);
}

TEST(Labels, TheListAndTheSpeakersMakeUpForEachOther) {
  TrialSet set{.utterances = {{.speaker = "a"}, {.speaker = "b"}, {.speaker = "c"}},
               .trials = {{.is_target = true}, {.is_target = false}},
               .pairs = {{0, 1}, {1, 2}}};
  ASSERT_OK_AND_ASSIGN(auto labels, LabelTrials(set));
  EXPECT_THAT(labels, ElementsAre(testing::FieldsAre(true, 0, 0), testing::FieldsAre(false, 0, 1)));

  set.trials = {{}, {}};
  EXPECT_THAT(LabelTrials(set), MessageContains("0 of the 2 trials are targets"));
  set.utterances[2].speaker = "b";
  ASSERT_OK_AND_ASSIGN(labels, LabelTrials(set));
  EXPECT_THAT(labels, ElementsAre(testing::FieldsAre(false, 0, 1), testing::FieldsAre(true, 1, 1)));
}

TEST(Axis, ProbitsAreEvenlySpacedDeviates) {
  const Axis axis{.ticks = {2.275, 50}, .probit = true};
  EXPECT_NEAR(axis.Place(15.866), 0.5, 1e-3);
  EXPECT_TRUE(std::isfinite(axis.Place(0)) && std::isfinite(axis.Place(100)));
}

TEST(Axis, LinearTicksAreRoundAndCoverTheRange) {
  EXPECT_THAT(Axis::Linear("", -7, 21).ticks, ElementsAre(-10, -5, 0, 5, 10, 15, 20, 25));
  EXPECT_GE(Axis::Linear("", 0, 0).ticks.size(), 2);
}

TEST(Telephone, RoundsToTheLevelsThatG711Decodes) {
  std::string codes;
  for (int code = 0; code < 256; ++code) codes += static_cast<char>(code);
  ASSERT_OK_AND_ASSIGN(
      const Audio levels,
      Decode({.bytes = codes, .raw = RawFormat{RawFormat::Encoding::kMuLaw, 8'000}}));
  EXPECT_EQ(ThroughG711(levels).samples, levels.samples);

  Audio loud = Speech(Voice::kJune, 1);
  for (float& sample : loud.samples) sample *= 4;
  const Audio heard = ThroughG711(loud);
  EXPECT_EQ(heard.samples.size(), 8'000);
  EXPECT_TRUE(std::ranges::includes(std::set(std::from_range, levels.samples),
                                    std::set(std::from_range, heard.samples)));
}

}  // namespace
}  // namespace earmark
