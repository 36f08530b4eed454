#include "core/training/extractor.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/gmm/estimator.h"
#include "core/ivector/estimator.h"
#include "core/model/extractor_file.h"
#include "core/training/noise_learning.h"

namespace earmark {
namespace {

constexpr int kTotalVariabilityRounds = 5;

absl::StatusOr<Gmm> TrainUbm(const MelAnalyzer& mel, const CepstrumMaker& cepstra,
                             const Views& views, int components) {
  // Neighbouring frames say much the same, so a few from each of many views serve better.
  constexpr Index kEvery = 4;
  constexpr std::size_t kViewsPerGaussian = 24;
  constexpr Index kFewestFramesPerGaussian = 50;
  const Progress progress("Fitting the UBM", 1);
  const Matrix frames =
      Stack(ParallelMap(std::min(views.size(), kViewsPerGaussian * components), [&](std::size_t i) {
        if (views[i].kind == Views::Kind::kNoisy) return Matrix();
        const Matrix power = VoicePower(mel, views.Play(i));
        return Matrix(cepstra.VoiceFeatures(power, LoudFrames(power))(
            Eigen::seq(0, Eigen::last, kEvery), Eigen::all));
      }));
  if (const Index needed = kFewestFramesPerGaussian * components; frames.rows() < needed) {
    return Error(kTooLittleData, "{} Gaussians need {:.1f} times as much speech as there is",
                 components, static_cast<double>(needed) / static_cast<double>(frames.rows()));
  }
  return TrainGmm(frames, {.components = components});
}

// Three seconds from each of the cleanest cuts of different speakers. Runs of 0.2 s keep the
// deltas meaningful, and shuffling them hides the words.
absl::StatusOr<std::vector<Matrix>> PickVoices(const MelAnalyzer& mel, const Corpus& corpus,
                                               std::size_t count, Random random) {
  constexpr Index kRun = 20;
  constexpr Index kRuns = 15;
  constexpr float kCleanDb = 28;
  std::vector<Matrix> voices;
  std::set<int> speakers;
  for (const Cut& cut : corpus.cuts) {
    if (voices.size() == count) break;
    if (speakers.contains(cut.speaker)) continue;
    const Matrix power = VoicePower(mel, cut.Play());
    if (power.rows() < kRun * kRuns || EstimateSnrDb(power, mel.deemphasis()) < kCleanDb) continue;
    std::vector<Index> runs(std::from_range, std::views::iota(Index{0}, power.rows() / kRun));
    std::ranges::shuffle(runs, random.engine());
    Matrix voice(kRun * kRuns, power.cols());
    for (Index i = 0; i < kRuns; ++i)
      voice.middleRows(i * kRun, kRun) = power.middleRows(runs[i] * kRun, kRun);
    voices.push_back(ScaleToUnitVoice(std::move(voice)));
    speakers.insert(cut.speaker);
  }
  if (voices.size() < count) {
    return Error(kTooLittleData,
                 "pmc_voices is {}, and only {} speakers have 3 s of speech above {} dB", count,
                 voices.size(), kCleanDb);
  }
  return voices;
}

std::vector<CentredStatistics> CollectAll(const FrontEnd& front_end, const Views& views) {
  Progress progress("Collecting statistics", views.size());
  return ParallelMap(views.size(), [&](std::size_t i) {
    progress.Step();
    return front_end.Collect(VoicePower(front_end.mel(), views.Play(i)),
                             views[i].kind == Views::Kind::kNoisy);
  });
}

}  // namespace

absl::StatusOr<TrainedExtractor> TrainExtractor(const ModelRecipe& recipe, const Corpus& corpus,
                                                const Views& views, const Random& random) {
  ASSIGN_OR_RETURN(const CepstrumOptions cepstra, ReadFeatures(recipe.features()));
  const MelAnalyzer mel(recipe.features().sample_rate_hz(), cepstra.bands);
  ASSIGN_OR_RETURN(std::vector<Matrix> voices,
                   PickVoices(mel, corpus, recipe.pmc_voices(), random.Fork("voices")));
  ASSIGN_OR_RETURN(Gmm ubm, TrainUbm(mel, CepstrumMaker(cepstra), views, recipe.components()));
  FrontEnd front_end(mel.sample_rate_hz(), cepstra, std::move(ubm), std::move(voices));

  const std::vector<CentredStatistics> statistics = CollectAll(front_end, views);
  ASSIGN_OR_RETURN(
      Extractor extractor,
      Finalize({.front_end = std::move(front_end),
                .total_variability = TrainTotalVariability(
                    statistics, recipe.rank(), kTotalVariabilityRounds, random.Fork("loadings"))}));
  Matrix vectors = Stack(ParallelMap(statistics.size(), [&](std::size_t i) {
    return extractor.total_variability.Extract(statistics[i]);
  }));
  return TrainedExtractor{.extractor = std::move(extractor), .vectors = std::move(vectors)};
}

}  // namespace earmark
