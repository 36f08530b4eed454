#include "core/engine/embedding.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "core/engine/reasons.h"
#include "core/engine/stages.h"
#include "core/engine/voiceprints.h"

namespace earmark {
namespace {

using Candidates = std::vector<const NoiseModel*>;

// The model's own noise models and the caller's, or just the one that is named.
absl::StatusOr<Candidates> NoiseModelsFor(const Model& model, const TrialOptions& options) {
  Candidates candidates;
  for (const auto& added : options.added_noise_models) candidates.push_back(added.get());
  for (const NoiseModel& shipped : model.noise_models) candidates.push_back(&shipped);
  if (options.noise_model.empty()) return candidates;

  std::erase_if(candidates, [&](const NoiseModel* noise) {
    return std::ranges::none_of(noise->entries, [&](const NoiseEntry& entry) {
      return entry.kind().extractor_fingerprint == model.extractor.fingerprint;
    });
  });
  const auto named = std::ranges::find(candidates, options.noise_model, &NoiseModel::name);
  if (named != candidates.end()) return Candidates{*named};
  return Error(
      kUnknownNoiseModel, "noise_model is {:.64?}, and with model {:?} must be one of {:n}",
      options.noise_model, model.name, candidates | std::views::transform(&NoiseModel::name));
}

// Moves the observation's vector toward its clean twin, and says how.
Compensation Compensate(Observation& observation, const Model& model, const Candidates& candidates,
                        const TrialOptions& options) {
  Compensation applied{.method = observation.pmc_applied ? Method::kPmc : Method::kNone};
  const Method chain = WithoutPmc(options.method);
  if (!observation.maybe_noisy || chain == Method::kNone) return applied;
  const VectorKind kind{.extractor_fingerprint = model.extractor.fingerprint,
                        .pmc_applied = observation.pmc_applied};
  const std::optional<NoiseMatch> closest =
      ClosestNoise(observation.raw, kind, candidates, model.clean);
  if (!closest) return applied;

  observation.raw =
      closest->entry->Compensate(observation.raw, model.prior, chain, options.iterations,
                                 model.extractor.compensation_options());
  return {.method = observation.pmc_applied ? options.method : chain,
          .noise_model = closest->model->name,
          .noise_snr_db = closest->entry->snr_db(),
          .iterations = options.iterations};
}

// A recording counts by its speech; one of unknown length, as the least that is taken.
float WeightOf(const Observation& observation) {
  constexpr float kAmpleSeconds = 600;
  return std::clamp(observation.quality.speech_seconds(), kMinSpeechSeconds, kAmpleSeconds);
}

// Speech adds up and SNRs average. What is unknown of any recording is unknown of the whole.
Conditions PooledConditions(std::span<const Observation> observations) {
  // So that a very clean recording does not hide a noisy one.
  constexpr float kCleanDb = 30;
  float seconds = 0;
  float snr_seconds = 0;
  bool knows_seconds = true;
  bool knows_snr = true;
  for (const Observation& observation : observations) {
    seconds += WeightOf(observation);
    snr_seconds +=
        WeightOf(observation) * std::clamp(observation.quality.snr_db(), -kCleanDb, kCleanDb);
    knows_seconds &= observation.quality.has_speech_seconds();
    knows_snr &= observation.quality.has_snr_db();
  }
  return {.speech_seconds = knows_seconds ? std::optional(seconds) : std::nullopt,
          .snr_db = knows_snr ? std::optional(snr_seconds / seconds) : std::nullopt};
}

// A model that has heard no audio is calibrated on what a vector itself shows: whether some noise
// explains it better than the clean prior does.
Conditions ApparentConditions(std::span<const Observation> observations, const Model& model,
                              const Candidates& candidates) {
  const VectorKind kind{.extractor_fingerprint = model.extractor.fingerprint};
  const bool noisy = std::ranges::any_of(observations, [&](const Observation& observation) {
    return ClosestNoise(observation.raw, kind, candidates, model.clean).has_value();
  });
  return {.speech_seconds = 30, .snr_db = noisy ? 0 : 30};
}

}  // namespace

absl::StatusOr<Embedding> Embed(const Side& side, const Model& model, const TrialOptions& options) {
  const StageTimer timer(Stage::kCompensate);
  ASSIGN_OR_RETURN(const Candidates candidates, NoiseModelsFor(model, options));
  std::vector<Observation> observations = side.Observe(model, UsesPmc(options.method));
  Embedding embedding{.model = &model,
                      .conditions = PooledConditions(observations),
                      .quality = observations.back().quality};
  Vector voice = Vector::Zero(model.backend.whitener.rows());
  for (Observation& observation : observations) observation.raw -= model.offset;
  if (!model.extractor.takes_audio())
    embedding.conditions = ApparentConditions(observations, model, candidates);
  for (Observation& observation : observations) {
    embedding.compensation = Compensate(observation, model, candidates, options);
    embedding.lacks_pmc |= observation.maybe_noisy && !observation.pmc_applied;
    voice += WeightOf(observation) * model.backend.Normalize(observation.raw);
  }
  embedding.projection = model.backend.Project(voice);
  embedding.conditions.bias = embedding.projection.bias;
  return embedding;
}

const Calibration& CalibrationFor(const Embedding& enrolment, const Embedding& probe,
                                  const TrialOptions& options) {
  const Method method =
      enrolment.lacks_pmc || probe.lacks_pmc ? WithoutPmc(options.method) : options.method;
  return probe.model->calibrations.at(std::to_underlying(method));
}

Verdict Decide(const Embedding& enrolment, const Embedding& probe, const TrialOptions& options) {
  const auto at_rate = [&, raw = RawScore(enrolment.projection, probe.projection)](double rate) {
    return CalibrationFor(enrolment, probe, options)
        .Apply(raw, enrolment.conditions, probe.conditions, rate * options.rate_share);
  };
  const CalibratedScore asked = at_rate(options.false_accept_rate);
  if (!std::isfinite(asked.score) || !std::isfinite(asked.threshold)) {
    return {.reason = Error(kInvalidVector, "the vectors give no finite score")};
  }
  const CalibratedScore strict = options.false_accept_rate > kDefaultFalseAcceptRate
                                     ? at_rate(kDefaultFalseAcceptRate)
                                     : asked;
  const bool accepted = asked.score >= asked.threshold;
  return {.decision = accepted ? Decision::kAccept : Decision::kReject,
          .score = asked.score,
          .threshold = asked.threshold,
          .convincing = accepted && strict.score >= strict.threshold,
          .model = probe.model->name,
          .quality = probe.quality,
          .compensation = probe.compensation};
}

}  // namespace earmark
