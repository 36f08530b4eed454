#include "core/training/import_kaldi.h"

#include <algorithm>
#include <utility>

#include "core/kaldi/files.h"
#include "core/math/symmetric.h"
#include "core/model/extractor_file.h"
#include "core/training/calibrate.h"
#include "core/training/noise_learning.h"

namespace earmark {

absl::StatusOr<Model> ImportKaldi(const std::string& name, const std::filesystem::path& folder,
                                  const std::filesystem::path& speech,
                                  std::span<const Model> lenders, const Random& random) {
  ASSIGN_OR_RETURN(kaldi::System system, kaldi::ReadSystem(folder));
  const auto rate = static_cast<int>(system.front_end.settings().sample_frequency());
  const auto lender = std::ranges::find_if(lenders, [&](const Model& model) {
    return model.extractor.has_pmc() && model.sample_rate_hz() == rate;
  });
  if (lender == lenders.end()) {
    return Error(
        kInvalidOption,
        "Earmark cannot honour --sample-frequency={}: it has no speech detector for that rate",
        rate);
  }
  const FrontEnd& gates = std::get<OwnExtractor>(lender->extractor.kind).front_end;
  ASSIGN_OR_RETURN(
      Extractor extractor,
      Finalize({.kind = KaldiExtractor{
                    .gates = {.mel = gates.mel(), .cepstra = gates.adapter().cepstra()},
                    .front_end = std::move(system.front_end),
                    .total_variability = std::move(system.total_variability)}}));
  Model model{.name = name,
              .detector = lender->detector,
              .extractor = std::move(extractor),
              .backend = std::move(system.backend)};

  const Recipe recipe = DefaultRecipe();
  const std::size_t cuts =
      std::max<Index>(recipe.noise_database().pairs(), 3 * model.extractor.dimension());
  ASSIGN_OR_RETURN(const std::vector<Utterance> utterances, ReadDataSet(speech));
  ASSIGN_OR_RETURN(
      const Corpus corpus,
      Corpus::Load(utterances, {.sample_rate_hz = rate, .most_cuts = cuts}, random.Fork("corpus")));
  ASSIGN_OR_RETURN(const CalibrationSet calibration_set, CalibrationSet::Load(speech, rate));
  ASSIGN_OR_RETURN(const RecipeSounds sounds,
                   LoadSounds(recipe, {}, corpus, random.Fork("sounds")));
  ASSIGN_OR_RETURN(const NoiseLearner learner, NoiseLearner::Create(model.extractor, corpus.cuts));
  // The mean is that of all Kaldi's training speech, which the back end takes off.
  RETURN_IF_ERROR(SetPrior({.mean = model.backend.mean.cast<double>(),
                            .covariance = Shrink(FitGaussian(learner.clean()).covariance, 0.1)},
                           model));
  ASSIGN_OR_RETURN(model.noise_models, LearnDatabase(recipe.noise_database(), learner,
                                                     sounds.training, random.Fork("database")));
  for (NoiseModel& noise : model.noise_models) {
    for (NoiseEntry& entry : noise.entries) {
      ASSIGN_OR_RETURN(entry, Recentred(entry, model.prior));
    }
  }
  RETURN_IF_ERROR(Calibrate(calibration_set, sounds, random.Fork("calibration"), model));
  return model;
}

}  // namespace earmark
