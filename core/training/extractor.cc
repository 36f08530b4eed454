#include "core/training/extractor.h"

#include <algorithm>
#include <memory>
#include <ranges>
#include <set>
#include <utility>

#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/gmm/estimator.h"
#include "core/ivector/estimator.h"
#include "core/model/extractor_file.h"
#include "core/training/noise_learning.h"
#include "core/training/records.h"

namespace earmark {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kTotalVariabilityRounds = 8;

absl::StatusOr<Gmm> FitUbm(const MelAnalyzer& mel, const CepstrumMaker& cepstra, const Views& views,
                           int components) {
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

absl::StatusOr<Gmm> TrainUbm(const FeatureMakers& makers, const Views& views, int components,
                             const fs::path& folder) {
  Journal journal(folder / "ubm");
  if (journal.size() == 0) {
    ASSIGN_OR_RETURN(const Gmm ubm, FitUbm(makers.mel, makers.cepstra, views, components));
    Matrix table(components, 1 + (2 * ubm.dimension()));
    table << ubm.weights(), ubm.means(), ubm.variances();
    journal.Append(ToRecord<float>(table.transpose().eval()));
  }
  const Matrix table = FromRecord<float>(journal.Read(0), components).transpose();
  const Index dimension = table.cols() / 2;
  return Gmm(table.col(0), table.middleCols(1, dimension), table.rightCols(dimension),
             makers.cepstra.options().AlignedFeatures());
}

// A second from each of the cleanest cuts, of different speakers if there are many. Runs of 0.2 s
// keep the deltas meaningful, and shuffling them hides the words.
absl::StatusOr<std::vector<Matrix>> PickVoices(const MelAnalyzer& mel, const Corpus& corpus,
                                               std::size_t count, Random random) {
  constexpr Index kRun = 20;
  constexpr Index kRuns = 5;
  constexpr float kCleanDb = 28;
  std::vector<Matrix> voices;
  std::set<int> speakers;
  const bool speakers_abound = corpus.SpeakersHeard().size() >= 4 * count;
  for (const Cut& cut : corpus.cuts) {
    if (voices.size() == count) break;
    if (speakers_abound && speakers.contains(cut.speaker)) continue;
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
                 "pmc_voices is {}, and only {} voices have a second of speech above {} dB", count,
                 voices.size(), kCleanDb);
  }
  return voices;
}

// Makes each of the statistics once, and reads it from the disk from then on.
Sequence<CentredStatistics> Stored(const Sequence<CentredStatistics>& statistics,
                                   const std::string& stage, Index features, const fs::path& file) {
  const auto journal = std::make_shared<Journal>(file);
  journal->Fill(stage, statistics.size, [&](std::size_t i) {
    const auto [counts, offsets] = statistics.at(i);
    Matrix table(counts.size(), 1 + features);
    table << counts, offsets;
    return ToRecord<Eigen::half>(table);
  });
  return {.size = statistics.size, .at = [=](std::size_t i) {
            const Matrix table = FromRecord<Eigen::half>(journal->Read(i), 1 + features);
            return CentredStatistics{.counts = table.col(0), .offsets = table.rightCols(features)};
          }};
}

// T is fitted on whole speakers and not on cuts. Pooling averages the words and channels out, so
// that its few dimensions go to what sets voices apart; it also leaves EM a tenth of the work. Too
// few speakers to fill those dimensions are each split into several pools.
Sequence<CentredStatistics> PoolBySpeaker(const Sequence<CentredStatistics>& statistics,
                                          std::span<const std::vector<std::size_t>> by_speaker,
                                          int rank) {
  constexpr std::size_t kPoolsPerDimension = 4;
  // So that a talkative speaker does not outweigh the others.
  constexpr float kMostFrames = 1500;
  const std::size_t splits = 1 + kPoolsPerDimension * rank / by_speaker.size();
  std::vector<std::span<const std::size_t>> parts;
  for (const std::vector<std::size_t>& own : by_speaker)
    parts.append_range(own | std::views::chunk((own.size() + splits - 1) / splits));

  return {.size = parts.size(), .at = [=](std::size_t part) {
            CentredStatistics pool = statistics.at(parts[part].front());
            for (const std::size_t i : parts[part].subspan(1)) {
              const auto [counts, offsets] = statistics.at(i);
              pool.counts += counts;
              pool.offsets += offsets;
            }
            const float scale = std::min(1.F, kMostFrames / pool.counts.sum());
            return CentredStatistics{.counts = scale * pool.counts,
                                     .offsets = scale * pool.offsets};
          }};
}

TotalVariability TrainTotalVariability(const Sequence<CentredStatistics>& pools, int rank,
                                       const fs::path& folder, const Random& random) {
  const CentredStatistics shape = pools.at(0);
  Journal rounds(folder / "loadings");
  if (rounds.size() == 0) rounds.Append(ToRecord<float>(RandomLoadings(shape, rank, random)));
  const auto latest = [&] { return FromRecord<float>(rounds.Read(rounds.size() - 1), rank); };
  Progress progress("Fitting the T-matrix", 1 + kTotalVariabilityRounds - rounds.size());
  for (; rounds.size() <= kTotalVariabilityRounds; progress.Step())
    rounds.Append(ToRecord<float>(ImproveLoadings(latest(), pools)));
  return {ByteMatrix(latest()), shape.counts.size()};
}

Sequence<Matrix> ExtractAll(const TotalVariability& total_variability, Index rank,
                            const Sequence<CentredStatistics>& statistics,
                            std::span<const std::vector<std::size_t>> by_speaker,
                            const fs::path& folder) {
  const auto journal = std::make_shared<Journal>(folder / "vectors");
  journal->Fill("Extracting", by_speaker.size(), [&](std::size_t speaker) {
    std::vector<Vector> vectors;
    for (const std::size_t i : by_speaker[speaker])
      vectors.push_back(total_variability.Extract(statistics.at(i)));
    return ToRecord<float>(Stack(vectors));
  });
  return {.size = by_speaker.size(),
          .at = [=](std::size_t i) { return FromRecord<float>(journal->Read(i), rank); }};
}

}  // namespace

absl::StatusOr<TrainedExtractor> TrainExtractor(const ModelRecipe& recipe, const Corpus& corpus,
                                                const Views& views, const fs::path& folder,
                                                const Random& random) {
  fs::create_directory(folder);
  ASSIGN_OR_RETURN(FeatureMakers makers, ReadFeatures(recipe.features()));
  ASSIGN_OR_RETURN(std::vector<Matrix> voices,
                   PickVoices(makers.mel, corpus, recipe.pmc_voices(), random.Fork("voices")));
  ASSIGN_OR_RETURN(Gmm ubm, TrainUbm(makers, views, recipe.components(), folder));
  const Index features = ubm.dimension();
  FrontEnd front_end(std::move(makers), std::move(ubm), std::move(voices));

  const auto collect = [&](std::size_t i) {
    return front_end.Collect(VoicePower(front_end.mel(), views.Play(i)),
                             views[i].kind == Views::Kind::kNoisy);
  };
  const Sequence<CentredStatistics> statistics = Stored(
      {.size = views.size(), .at = collect}, "Collecting statistics", features, folder / "views");
  const std::vector<std::vector<std::size_t>> by_speaker = views.BySpeaker();
  TotalVariability total_variability =
      TrainTotalVariability(Stored(PoolBySpeaker(statistics, by_speaker, recipe.rank()),
                                   "Pooling speakers", features, folder / "pools"),
                            recipe.rank(), folder, random.Fork("loadings"));
  ASSIGN_OR_RETURN(
      Extractor extractor,
      Finalize({.kind = OwnExtractor{.front_end = std::move(front_end),
                                     .total_variability = std::move(total_variability)}}));
  Sequence<Matrix> vectors = ExtractAll(std::get<OwnExtractor>(extractor.kind).total_variability,
                                        recipe.rank(), statistics, by_speaker, folder);
  return TrainedExtractor{.extractor = std::move(extractor), .vectors = std::move(vectors)};
}

}  // namespace earmark
