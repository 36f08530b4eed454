#include "core/training/train.h"

#include <algorithm>
#include <cstdio>
#include <print>
#include <ranges>
#include <utility>

#include "core/base/files.h"
#include "core/base/parallel.h"
#include "core/math/symmetric.h"
#include "core/model/model_file.h"
#include "core/training/calibrate.h"
#include "core/training/detector.h"
#include "core/training/extractor.h"
#include "core/training/noise_learning.h"

namespace earmark {
namespace {

int RateOf(const ModelRecipe& recipe) { return recipe.features().sample_rate_hz(); }

Gaussian FitPrior(const Views& views, const Matrix& vectors) {
  std::vector<int> clean;
  for (int i = 0; i < vectors.rows(); ++i) {
    if (views[i].kind == Views::Kind::kClean) clean.push_back(i);
  }
  const Gaussian prior = FitGaussian(SelectRows(vectors, clean));
  // Rounded as it will be stored, so that all that is fitted later sees what the server will.
  return {
      .mean = prior.mean.cast<float>().cast<double>(),
      .covariance = Unpack(Pack(prior.covariance.cast<float>()), vectors.cols()).cast<double>()};
}

absl::StatusOr<std::vector<NoiseModel>> LearnDatabase(const format::v1::NoiseDatabase& recipe,
                                                      const Extractor& extractor,
                                                      const Corpus& corpus, const Sounds& sounds,
                                                      const Random& random) {
  ASSIGN_OR_RETURN(
      const NoiseLearner learner,
      NoiseLearner::Create(extractor, std::span(corpus.cuts) | std::views::take(recipe.pairs())));
  const std::vector<float> snrs_db(std::from_range, recipe.snrs_db());
  std::vector<NoiseModel> models;
  for (const Noise& noise : sounds.noises) {
    ASSIGN_OR_RETURN(std::vector<NoiseEntry> entries,
                     learner.Learn(noise, snrs_db, random.Fork(noise.name)));
    models.emplace_back(noise.name, std::move(entries));
  }
  ASSIGN_OR_RETURN(std::vector<NoiseEntry> pooled, PoolEntries(models));
  models.emplace_back("pooled", std::move(pooled));
  return models;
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
                                   Matrix vectors, const Model& model) {
  const std::vector<const NoiseModel*> database(
      std::from_range,
      model.noise_models | std::views::transform([](const auto& noise) { return &noise; }));
  const VectorKind with_pmc{.extractor_fingerprint = model.extractor.fingerprint,
                            .pmc_applied = true};
  std::vector<int> speakers(views.size());
  Vector weights(views.size());
  ParallelFor(views.size(), [&](std::size_t i) {
    const auto row = static_cast<Index>(i);
    speakers[i] = views[i].speaker;
    weights[row] = WeightOf(corpus.speakers[views[i].cut->speaker], recipe);
    if (views[i].kind != Views::Kind::kNoisy) return;
    const Vector noisy = vectors.row(row);
    if (const auto closest = ClosestNoise(noisy, with_pmc, database, model.clean)) {
      vectors.row(row) = closest->entry->Compensate(noisy, model.prior, kDefaultMethod, 1);
    }
  });
  return TrainBackend(vectors, speakers, weights);
}

absl::StatusOr<Model> TrainModel(const Recipe& recipe, const ModelRecipe& model_recipe,
                                 const Corpus& corpus, const RecipeSounds& sounds,
                                 const CalibrationSet& calibration_set, const Random& random) {
  const Views views(corpus, sounds.training, recipe.augmentation(), random.Fork("views"));
  ASSIGN_OR_RETURN(TrainedExtractor trained, TrainExtractor(model_recipe, corpus, views, random));
  Model model{.name = model_recipe.name(),
              .extractor = std::move(trained.extractor),
              .prior = FitPrior(views, trained.vectors)};
  ASSIGN_OR_RETURN(model.clean, Density::Create(model.prior));
  // Telling speech from noise is no part of what the calibration's noises are held out from.
  Sounds all_sounds = sounds.training;
  all_sounds.noises.push_back({.recordings = sounds.calibration_noises});
  model.detector = TrainDetector(model.extractor.mel(), corpus, all_sounds,
                                 recipe.detector_examples(), random.Fork("detector"));
  ASSIGN_OR_RETURN(model.noise_models,
                   LearnDatabase(recipe.noise_database(), model.extractor, corpus, sounds.training,
                                 random.Fork("database")));
  ASSIGN_OR_RETURN(model.backend,
                   FitBackend(recipe, corpus, views, std::move(trained.vectors), model));
  RETURN_IF_ERROR(Calibrate(calibration_set, sounds, random.Fork("calibration"), model));
  return model;
}

}  // namespace

absl::Status Train(const Recipe& recipe, const std::filesystem::path& data,
                   const std::filesystem::path& output) {
  // Widest first, so that the speech is decoded once and then only ever loses bandwidth.
  std::vector<ModelRecipe> models(std::from_range, recipe.models());
  std::ranges::stable_sort(models, std::greater(), RateOf);
  const Random random(recipe.seed());

  ASSIGN_OR_RETURN(const std::vector<Utterance> utterances, ReadDataSet(data / recipe.speech()));
  ASSIGN_OR_RETURN(
      const CalibrationSet calibration_set,
      CalibrationSet::Load(data / recipe.calibration_speech(), RateOf(models.front())));
  ASSIGN_OR_RETURN(Corpus corpus,
                   Corpus::Load(utterances, RateOf(models.front()),
                                recipe.augmentation().cut_seconds(), random.Fork("corpus")));
  if (corpus.cuts.empty())
    return Error(kTooLittleData, "{} has no second of sound", recipe.speech());

  for (const ModelRecipe& model_recipe : models) {
    std::println(stderr, "Training {}", model_recipe.name());
    corpus.Resample(RateOf(model_recipe));
    ASSIGN_OR_RETURN(const RecipeSounds sounds,
                     LoadSounds(recipe, data, corpus, random.Fork("sounds")));
    ASSIGN_OR_RETURN(const Model model,
                     TrainModel(recipe, model_recipe, corpus, sounds, calibration_set,
                                random.Fork(model_recipe.name())));
    RETURN_IF_ERROR(
        WriteFile(output / (model.name + std::string(kModelExtension)), SerializeModel(model)));
  }
  return absl::OkStatus();
}

}  // namespace earmark
