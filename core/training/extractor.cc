#include "core/training/extractor.h"

#include <algorithm>
#include <map>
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

constexpr int kTotalVariabilityRounds = 8;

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
  return TrainGmm(frames,
                  {.components = components, .aligned = cepstra.options().AlignedFeatures()});
}

// A second from each of the cleanest cuts of different speakers. Runs of 0.2 s keep the
// deltas meaningful, and shuffling them hides the words.
absl::StatusOr<std::vector<Matrix>> PickVoices(const MelAnalyzer& mel, const Corpus& corpus,
                                               std::size_t count, Random random) {
  constexpr Index kRun = 20;
  constexpr Index kRuns = 5;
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
                 "pmc_voices is {}, and only {} speakers have a second of speech above {} dB",
                 count, voices.size(), kCleanDb);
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

// T is fitted on whole speakers and not on cuts. Pooling averages the words and channels out, so
// that its few dimensions go to what sets voices apart; it also leaves EM a tenth of the work. Too
// few speakers to fill those dimensions are each split into several pools.
std::vector<CentredStatistics> PoolBySpeaker(std::span<const CentredStatistics> statistics,
                                             const Views& views, int rank) {
  constexpr std::size_t kPoolsPerDimension = 4;
  // So that a talkative speaker does not outweigh the others.
  constexpr float kMostFrames = 1500;
  std::map<int, std::vector<std::size_t>> by_speaker;
  for (std::size_t i = 0; i < views.size(); ++i) by_speaker[views[i].speaker].push_back(i);
  const std::size_t splits = 1 + kPoolsPerDimension * rank / by_speaker.size();

  std::vector<CentredStatistics> pools;
  for (const std::vector<std::size_t>& own : by_speaker | std::views::values) {
    for (const auto part : own | std::views::chunk((own.size() + splits - 1) / splits)) {
      CentredStatistics pool = statistics[part.front()];
      for (const std::size_t i : part | std::views::drop(1)) {
        pool.counts += statistics[i].counts;
        pool.offsets += statistics[i].offsets;
      }
      const float scale = std::min(1.F, kMostFrames / pool.counts.sum());
      pools.emplace_back(scale * pool.counts, scale * pool.offsets);
    }
  }
  return pools;
}

}  // namespace

absl::StatusOr<TrainedExtractor> TrainExtractor(const ModelRecipe& recipe, const Corpus& corpus,
                                                const Views& views, const Random& random) {
  ASSIGN_OR_RETURN(FeatureMakers makers, ReadFeatures(recipe.features()));
  ASSIGN_OR_RETURN(std::vector<Matrix> voices,
                   PickVoices(makers.mel, corpus, recipe.pmc_voices(), random.Fork("voices")));
  ASSIGN_OR_RETURN(Gmm ubm, TrainUbm(makers.mel, makers.cepstra, views, recipe.components()));
  FrontEnd front_end(std::move(makers), std::move(ubm), std::move(voices));

  const std::vector<CentredStatistics> statistics = CollectAll(front_end, views);
  TotalVariability total_variability =
      TrainTotalVariability(PoolBySpeaker(statistics, views, recipe.rank()), recipe.rank(),
                            kTotalVariabilityRounds, random.Fork("loadings"));
  ASSIGN_OR_RETURN(Extractor extractor,
                   Finalize({.front_end = std::move(front_end),
                             .total_variability = std::move(total_variability)}));
  Matrix vectors = Stack(ParallelMap(statistics.size(), [&](std::size_t i) {
    return extractor.total_variability.Extract(statistics[i]);
  }));
  return TrainedExtractor{.extractor = std::move(extractor), .vectors = std::move(vectors)};
}

}  // namespace earmark
