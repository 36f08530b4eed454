#include "core/evaluation/papers/fitted.h"

#include <algorithm>
#include <functional>
#include <ranges>
#include <vector>

#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/training/noise_learning.h"
#include "core/training/views.h"

namespace earmark::papers {
namespace {

// Leaves out the corpora that the recipe has to weight, which cost time and add little.
absl::StatusOr<Corpus> LoadCorpus(const Recipe& recipe, const std::filesystem::path& shared,
                                  int sample_rate_hz) {
  ASSIGN_OR_RETURN(std::vector<Utterance> utterances, ReadDataSet(shared / recipe.speech()));
  for (const auto& weighted : recipe.speaker_weights()) {
    std::erase_if(utterances, [&](const Utterance& utterance) {
      return utterance.speaker.starts_with(weighted.prefix());
    });
  }
  return Corpus::Load(
      utterances,
      {.sample_rate_hz = sample_rate_hz, .cut_seconds = recipe.augmentation().cut_seconds()},
      Random(recipe.seed()));
}

Matrix ExtractAll(const Model& model, std::size_t count, Progress& progress,
                  const std::function<Audio(std::size_t)>& play) {
  return Stack(ParallelMap(count, [&](std::size_t i) {
    progress.Step();
    return PlainVector(model.extractor, play(i));
  }));
}

absl::StatusOr<Backend> FitBackend(const Views& views, const Matrix& vectors, bool multi_style) {
  std::vector<int> rows;
  std::vector<int> speakers;
  for (int i = 0; i < vectors.rows(); ++i) {
    if (!multi_style && views[i].kind == Views::Kind::kNoisy) continue;
    rows.push_back(i);
    speakers.push_back(views[i].speaker);
  }
  const std::vector<SpeakerVectors> grouped = BySpeaker(SelectRows(vectors, rows), speakers);
  return TrainBackend(SequenceOf(grouped));
}

// The model's own back end will not do: it has seen compensated noisy vectors.
absl::Status FitBackends(const Model& model, const Views& views, Fitted& fitted) {
  Progress progress("Training back ends", views.size());
  const Matrix vectors =
      ExtractAll(model, views.size(), progress, [&](std::size_t i) { return views.Play(i); });
  ASSIGN_OR_RETURN(fitted.clean_backend, FitBackend(views, vectors, false));
  ASSIGN_OR_RETURN(fitted.multi_style_backend, FitBackend(views, vectors, true));
  return absl::OkStatus();
}

void FitChains(const Model& model, std::span<const Cut> cuts, const Mixer& mixer, Fitted& fitted) {
  Progress progress("Fitting noise models", (1 + kConditions) * cuts.size());
  VectorPairs pairs{
      .clean = ExtractAll(model, cuts.size(), progress, [&](auto i) { return cuts[i].Play(); })};
  for (std::size_t condition = 0; condition < kConditions; ++condition) {
    pairs.noisy = ExtractAll(model, cuts.size(), progress, [&](std::size_t i) {
      return mixer.Mix(cuts[i].Play(), std::to_string(i), NoiseOf(condition));
    });
    const PairMoments moments = PairMoments::FromJoint(pairs.Joint());
    for (auto [chain, system] : std::views::zip(fitted.chains[condition], kSystems)) {
      chain = FitChain(model.prior, moments, system.method, system.iterations);
    }
  }
}

}  // namespace

NoiseChoice NoiseOf(std::size_t condition) {
  const double snr_db = kSnrsDb[condition % kSnrsDb.size()];
  return {.noise = condition / kSnrsDb.size(), .lowest_snr_db = snr_db, .highest_snr_db = snr_db};
}

absl::StatusOr<Fitted> Fit(const Model& model, const std::filesystem::path& recipe_file,
                           const std::filesystem::path& shared, const Mixer& mixer) {
  RETURN_IF_ERROR(AudioModels({&model, 1}).status());
  ASSIGN_OR_RETURN(const Recipe recipe, ReadRecipe(recipe_file));
  ASSIGN_OR_RETURN(const Corpus corpus, LoadCorpus(recipe, shared, model.sample_rate_hz()));
  if (std::ssize(corpus.cuts) <= model.extractor.dimension()) {
    return Error(kTooLittleData, "{} has {} cuts, and Kabsch needs more than {}", recipe.speech(),
                 corpus.cuts.size(), model.extractor.dimension());
  }
  const Random random(recipe.seed());
  ASSIGN_OR_RETURN(const RecipeSounds sounds,
                   LoadSounds(recipe, shared, corpus, random.Fork("sounds")));
  Fitted fitted;
  RETURN_IF_ERROR(FitBackends(
      model, Views(corpus, sounds.training, recipe.augmentation(), random.Fork("views")), fitted));
  FitChains(model, corpus.cuts, mixer, fitted);
  return fitted;
}

}  // namespace earmark::papers
