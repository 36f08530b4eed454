#include "core/training/train.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>
#include <print>
#include <ranges>
#include <utility>

#include "core/base/files.h"
#include "core/data/sexes.h"
#include "core/model/model_file.h"
#include "core/training/calibrate.h"
#include "core/training/coverage.h"
#include "core/training/detector.h"
#include "core/training/extractor.h"
#include "core/training/noise_learning.h"
#include "core/training/work_folder.h"

namespace earmark {
namespace {

namespace fs = std::filesystem;

int RateOf(const ModelRecipe& recipe) { return recipe.features().sample_rate_hz(); }

Sex SexOf(const ModelRecipe& recipe) { return static_cast<Sex>(recipe.sex()); }

// The speech that one model is trained and calibrated on.
struct Material {
  Corpus training;
  CalibrationSet calibration;
};

absl::StatusOr<Material> MaterialOf(const Recipe& recipe, const ModelRecipe& model,
                                    const fs::path& data, const Corpus& all) {
  ASSIGN_OR_RETURN(const SpeakerFilter suits, SpeakersOf(SexOf(model), data / recipe.speech()));
  Material material{.training = all.At(RateOf(model)).OfSpeakers(suits)};
  if (material.training.cuts.empty())
    return Error(kTooLittleData, "no recording is by a speaker whom spk2gender gives that sex");
  if (!recipe.calibration_speech().empty()) {
    const fs::path directory = data / recipe.calibration_speech();
    ASSIGN_OR_RETURN(const SpeakerFilter wanted, SpeakersOf(SexOf(model), directory));
    ASSIGN_OR_RETURN(material.calibration, CalibrationSet::Load(directory, RateOf(model), wanted));
    return material;
  }
  ASSIGN_OR_RETURN(const std::set<std::string> held_out,
                   HoldOut(material.training.SpeakersHeard(), Random(recipe.seed())));
  const SpeakerFilter is_held_out = [&](const auto& speaker) { return held_out.contains(speaker); };
  ASSIGN_OR_RETURN(material.calibration,
                   CalibrationSet::Draw(material.training.OfSpeakers(is_held_out)));
  material.training = material.training.OfSpeakers(std::not_fn(is_held_out));
  return material;
}

// Each covariance needs twice as many cuts as it has dimensions.
absl::Status CheckEnough(const Recipe& recipe, const ModelRecipe& model, const Corpus& corpus) {
  const std::size_t needed = 2UZ * model.rank();
  if (corpus.cuts.size() >= needed) return absl::OkStatus();
  const float cut_seconds = recipe.augmentation().cut_seconds();
  return Error(kTooLittleData,
               "rank {} needs {} cuts of up to {} s, or about {:.0f} minutes of speech, beside the "
               "speakers that it is calibrated on; there are {}. Add speech, or lower the rank",
               model.rank(), needed, cut_seconds,
               std::ceil(static_cast<float>(needed) * cut_seconds / 60), corpus.cuts.size());
}

Gaussian FitPrior(const Views& views, const Sequence<Matrix>& vectors) {
  Moments moments;
  for (const auto& [speaker, own] : std::views::enumerate(views.BySpeaker())) {
    std::vector<int> clean;
    for (const auto [row, view] : std::views::enumerate(own)) {
      if (views[view].kind == Views::Kind::kClean) clean.push_back(static_cast<int>(row));
    }
    moments.Add(SelectRows(vectors.at(speaker), clean));
  }
  return moments.Fit();
}

float WeightOf(const std::string& speaker, const Recipe& recipe) {
  for (const auto& listed : recipe.speaker_weights()) {
    if (speaker.starts_with(listed.prefix())) return listed.weight();
  }
  return 1;
}

// The back end sees the noisy views as they will be served, compensated, and so learns to ignore
// what compensation leaves behind.
absl::StatusOr<Backend> FitBackend(const Recipe& recipe, const Corpus& corpus, const Views& views,
                                   const Sequence<Matrix>& vectors, const Model& model) {
  const std::vector<std::vector<std::size_t>> by_speaker = views.BySpeaker();
  const auto served = [&](std::size_t speaker) {
    Matrix own = vectors.at(speaker);
    for (const auto [row, view] : std::views::enumerate(by_speaker[speaker])) {
      if (views[view].kind == Views::Kind::kNoisy)
        own.row(row) = AsServed(own.row(row), /*pmc_applied=*/true, model);
    }
    const std::string& name = corpus.speakers[views[by_speaker[speaker].front()].cut->speaker];
    return SpeakerVectors{.vectors = std::move(own), .weight = WeightOf(name, recipe)};
  };
  return TrainBackend({.size = vectors.size, .at = served});
}

absl::StatusOr<Model> TrainModel(const Recipe& recipe, const ModelRecipe& model_recipe,
                                 const fs::path& data, const Corpus& all, const fs::path& folder) {
  ASSIGN_OR_RETURN(const Material material, MaterialOf(recipe, model_recipe, data, all));
  const Corpus& corpus = material.training;
  RETURN_IF_ERROR(CheckEnough(recipe, model_recipe, corpus));
  ASSIGN_OR_RETURN(const RecipeSounds sounds,
                   LoadSounds(recipe, data, corpus, Random(recipe.seed()).Fork("sounds")));
  const Random random = Random(recipe.seed()).Fork(model_recipe.name());

  const Views views(corpus, sounds.training, recipe.augmentation(), random.Fork("views"));
  ASSIGN_OR_RETURN(TrainedExtractor trained,
                   TrainExtractor(model_recipe, corpus, views, folder, random));
  Model model{.name = model_recipe.name(),
              .extractor = std::move(trained.extractor),
              .sex = SexOf(model_recipe)};
  RETURN_IF_ERROR(SetPrior(FitPrior(views, trained.vectors), model));
  // Telling speech from noise is no part of what the calibration's noises are held out from.
  Sounds all_sounds = sounds.training;
  all_sounds.noises.push_back({.recordings = sounds.calibration_noises});
  model.detector = TrainDetector(model.extractor.mel(), corpus, all_sounds,
                                 recipe.detector_examples(), random.Fork("detector"));
  const auto pairs = std::span(corpus.cuts) | std::views::take(recipe.noise_database().pairs());
  ASSIGN_OR_RETURN(const NoiseLearner learner, NoiseLearner::Create(model.extractor, pairs));
  ASSIGN_OR_RETURN(model.noise_models, LearnDatabase(recipe.noise_database(), learner,
                                                     sounds.training, random.Fork("database")));
  ASSIGN_OR_RETURN(model.backend, FitBackend(recipe, corpus, views, trained.vectors, model));
  RETURN_IF_ERROR(Calibrate(material.calibration, sounds, random.Fork("calibration"), model));
  return model;
}

absl::Status TrainAll(const Recipe& recipe, const fs::path& data,
                      std::span<const Utterance> utterances, const fs::path& work,
                      const fs::path& output) {
  const auto rates = recipe.models() | std::views::transform(RateOf);
  ASSIGN_OR_RETURN(const Corpus corpus,
                   Corpus::Load(utterances,
                                {.sample_rate_hz = std::ranges::max(rates),
                                 .cut_seconds = recipe.augmentation().cut_seconds(),
                                 .journal = work / "speech"},
                                Random(recipe.seed()).Fork("corpus")));
  std::println(stderr, "{:.1f} hours of speech by {} speakers", corpus.seconds() / 3600,
               corpus.SpeakersHeard().size());

  for (const ModelRecipe& wanted : recipe.models()) {
    const fs::path folder = work / (wanted.name() + ".parts");
    const fs::path done = work / (wanted.name() + ".done");
    if (fs::exists(done) && fs::exists(FileOfModel(wanted.name(), output))) continue;
    if (RateOf(wanted) > std::ranges::min(rates) && !FillsBand(corpus.At(RateOf(wanted)))) {
      std::println(stderr, "{}: left out, as the speech does not fill its band", wanted.name());
      continue;
    }
    std::println(stderr, "Training {}", wanted.name());
    ASSIGN_OR_RETURN(const Model model,
                     InContext(wanted.name(), TrainModel(recipe, wanted, data, corpus, folder)));
    RETURN_IF_ERROR(SaveModel(model, output));
    RETURN_IF_ERROR(WriteFile(done, ""));
    fs::remove_all(folder);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Train(const Recipe& recipe, const fs::path& data, const fs::path& output) {
  ASSIGN_OR_RETURN(const std::vector<Utterance> utterances, ReadDataSet(data / recipe.speech()));
  if (!recipe.calibration_speech().empty())
    RETURN_IF_ERROR(ReadDataSet(data / recipe.calibration_speech()).status());
  const WorkFolder work(output, recipe, utterances);
  const absl::Status status = TrainAll(recipe, data, utterances, work.path(), output);
  // The work holds voices, so it is kept only for a run that could go on with it.
  if (ReasonOf(status) == kFileError.name) {
    std::println(stderr, "{} holds the speech and the work so far", work.path().string());
  } else {
    fs::remove_all(work.path());
  }
  return status;
}

}  // namespace earmark
