#include "core/engine/engine.h"

#include <cmath>
#include <ranges>
#include <utility>

#include "core/engine/embedding.h"
#include "core/engine/reasons.h"
#include "core/engine/voiceprints.h"
#include "core/model/model_file.h"

namespace earmark {

std::filesystem::path ShippedModelsDirectory() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() /
         "share/earmark/models";
}

Engine::Engine(std::vector<Model> models, EngineOptions options)
    : models_(std::make_shared<const std::vector<Model>>(std::move(models))),
      options_(std::move(options)) {}

absl::StatusOr<Engine> Engine::Load(const std::filesystem::path& directory,
                                    const EngineOptions& options) {
  if (std::isnan(options.bypass_snr_db)) {
    return Error(kInvalidOption, "bypass_snr_db is NaN, and must be a number");
  }
  ASSIGN_OR_RETURN(std::vector<Model> models, LoadModels(directory));
  for (const Model& model : models) {
    if (model.sex == Sex::kEither || CounterpartOf(model, models) != nullptr) continue;
    return Error(kInvalidOption,
                 "model {:?} is for one sex, and would take the other's voices for alike; put the "
                 "other's model, with the same features, in its folder",
                 model.name);
  }
  return Engine(std::move(models), options);
}

absl::StatusOr<Verdict> Engine::Verify(const Input& enrolment, const Input& probe,
                                       const TrialOptions& options) const {
  RETURN_IF_ERROR(options.Validate());

  // Decode, and pass the quality gates; or check the vectors that came instead.
  const absl::StatusOr<Side> first = InContext("enrolment", Open(enrolment, options.model));
  if (!first.ok() && !IsInconclusive(first.status())) return first.status();
  const absl::StatusOr<Side> second = InContext("probe", Open(probe, options.model));
  if (!second.ok()) return InconclusiveOrError(second.status());
  if (!first.ok()) return InconclusiveOrError(first.status());

  const absl::StatusOr<const Model*> model = ChooseModel(
      [&](const Model& candidate) { return first->Covers(candidate) && second->Covers(candidate); },
      options);
  if (!model.ok()) return InconclusiveOrError(model.status());

  // PMC, the i-vector, the closest noise model, I-MAP and Kabsch.
  ASSIGN_OR_RETURN(const Embedding enrolled, Embed(*first, **model, options));
  ASSIGN_OR_RETURN(const Embedding probed, Embed(*second, **model, options));

  // The two-covariance score, calibrated and held against the threshold.
  return Decide(enrolled, probed, options);
}

absl::StatusOr<v1::Voiceprint> Engine::Extract(const Input& input, std::string_view model) const {
  ASSIGN_OR_RETURN(const Side side, Open(input, model));
  if (model.empty()) return side.ToVoiceprint(models());
  ASSIGN_OR_RETURN(const Model* named, ChooseModel(side, {.model = std::string(model)}));
  return side.ToVoiceprint({named, 1});
}

absl::StatusOr<Side> Engine::Open(const Input& input, std::string_view default_model) const {
  return Side::Open(input, models(), options_, default_model);
}

absl::StatusOr<const Model*> Engine::ChooseModel(const std::function<bool(const Model&)>& covered,
                                                 const TrialOptions& options) const {
  if (!options.model.empty()) {
    ASSIGN_OR_RETURN(const Model* named, FindModel(models(), options.model));
    if (covered(*named)) return named;
    return Error(kNoSharedModel,
                 "model {:?} cannot be used: the audio's band is too narrow for it, the voice is "
                 "not of its sex, or the vectors are another model's",
                 named->name);
  }
  const auto widest = std::ranges::find_if(models(), covered);
  if (widest != models().end()) return &*widest;
  return Error(kNoSharedModel, "the two sides have no vectors of the same model");
}

absl::StatusOr<const Model*> Engine::ChooseModel(const Side& side,
                                                 const TrialOptions& options) const {
  return ChooseModel([&](const Model& model) { return side.Covers(model); }, options);
}

absl::Status Engine::CheckFits(const NoiseModel& noise) const {
  for (const Model& model : models()) {
    RETURN_IF_ERROR(
        earmark::CheckFits(noise, model.extractor.fingerprint, model.extractor.dimension()));
  }
  return absl::OkStatus();
}

std::vector<ModelInfo> Engine::Describe() const {
  const auto describe = [](const Model& model) {
    return ModelInfo{
        .name = model.name,
        .extractor_fingerprint = model.extractor.fingerprint,
        .sample_rate_hz = model.sample_rate_hz(),
        .components = static_cast<int>(model.extractor.components()),
        .dimension = static_cast<int>(model.extractor.dimension()),
        .noise_models = {std::from_range,
                         model.noise_models | std::views::transform(&NoiseModel::name)}};
  };
  return {std::from_range, models() | std::views::transform(describe)};
}

}  // namespace earmark
