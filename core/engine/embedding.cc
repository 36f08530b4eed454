#include "core/engine/embedding.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "core/audio/upsampling.h"
#include "core/base/stages.h"
#include "core/engine/reasons.h"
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
    return std::ranges::none_of(noise->entries,
                                [&](const NoiseEntry& entry) { return Serves(entry, model); });
  });
  const auto named = std::ranges::find(candidates, options.noise_model, &NoiseModel::name);
  if (named != candidates.end()) return Candidates{*named};
  return Error(
      kUnknownNoiseModel, "noise_model is {:.64?}, and with model {:?} must be one of {:n}",
      options.noise_model, model.name, candidates | std::views::transform(&NoiseModel::name));
}

// The closest noise, if it is of use. Only a model that has heard audio knows what an SNR means.
std::optional<NoiseMatch> NoiseOf(const Observation& observation, const Model& model,
                                  const Candidates& candidates, const TrialOptions& options) {
  if (model.extractor.takes_audio() &&
      (!observation.maybe_noisy || WithoutPmc(options.method) == Method::kNone)) {
    return std::nullopt;
  }
  const VectorKind kind{.extractor_fingerprint = model.extractor.fingerprint,
                        .pmc_applied = observation.pmc_applied};
  return ClosestNoise(observation.raw, kind, candidates, model.clean);
}

// Moves the observation's vector toward its clean twin, and says how.
Compensation Compensate(Observation& observation, const std::optional<NoiseMatch>& closest,
                        const Model& model, const TrialOptions& options) {
  const Method chain = WithoutPmc(options.method);
  if (!closest || chain == Method::kNone)
    return {.method = observation.pmc_applied ? Method::kPmc : Method::kNone};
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

// With the weights that the vectors have, so that it is the colour of their pool.
Vector PooledSpectrum(std::span<const Observation> observations) {
  Vector sum = Vector::Zero(observations.front().spectrum.size());
  float weight = 0;
  for (const Observation& observation : observations) {
    if (observation.spectrum.size() != sum.size()) return {};
    sum += WeightOf(observation) * observation.spectrum;
    weight += WeightOf(observation);
  }
  return sum / weight;
}

// Past these, recorded devices make voices no more alike, and a higher bar would only shut everyone
// out. A wide band shows more colour for the same harm.
std::optional<float> ColourThatCounts(const Embedding& a, const Embedding& b) {
  const float most = a.model->sample_rate_hz() > kTelephoneRateHz ? 0.85F : 1.15F;
  return SharedColour(a.colour, b.colour).transform([&](float shared) {
    return std::min(shared, most);
  });
}

}  // namespace

absl::StatusOr<Embedding> Embed(const Side& side, const Model& model, const TrialOptions& options) {
  const StageTimer timer(Stage::kCompensate);
  ASSIGN_OR_RETURN(const Candidates candidates, NoiseModelsFor(model, options));
  std::vector<Observation> observations = side.Observe(model, UsesPmc(options.method));
  Embedding embedding{.model = &model,
                      .conditions = PooledConditions(observations),
                      .colour = model.usual_spectra.ColourOf(PooledSpectrum(observations)),
                      .quality = observations.back().quality};
  Vector voice = Vector::Zero(model.backend.whitener.rows());
  bool looks_noisy = false;
  for (Observation& observation : observations) {
    observation.raw -= model.offset;
    const std::optional<NoiseMatch> noise = NoiseOf(observation, model, candidates, options);
    looks_noisy |= noise.has_value();
    embedding.compensation = Compensate(observation, noise, model, options);
    embedding.lacks_pmc |= observation.maybe_noisy && !observation.pmc_applied;
    voice += WeightOf(observation) * model.backend.Normalize(observation.raw);
  }
  // A model that has heard no audio is calibrated on what a vector itself shows.
  if (!model.extractor.takes_audio())
    embedding.conditions = {.speech_seconds = 30, .snr_db = looks_noisy ? 0 : 30};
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
  const auto raw = RawScore(enrolment.projection, probe.projection);
  const auto colour = ColourThatCounts(enrolment, probe);
  const auto at_rate = [&](double rate) {
    return CalibrationFor(enrolment, probe, options)
        .Apply(raw, enrolment.conditions, probe.conditions, rate * options.rate_share, colour);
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
