#include "core/engine/voiceprints.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/engine/reasons.h"
#include "core/engine/speech.h"

namespace earmark {
namespace {

const Model* ModelOf(std::string_view fingerprint, std::span<const Model> models) {
  const auto found = std::ranges::find(
      models, fingerprint,
      [](const Model& model) -> std::string_view { return model.extractor.fingerprint; });
  return found == models.end() ? nullptr : &*found;
}

absl::Status OtherExtractor(std::string_view fingerprint) {
  return Error(kOtherExtractor,
               "made by extractor {:.32?}, which is not loaded: enrol again from the audio, or "
               "load the model that it was made with",
               fingerprint);
}

absl::Status CheckValues(const v1::RawVector& vector, const Model& model) {
  const auto values = Vector::Map(vector.values().data(), vector.values_size());
  if (values.size() != model.extractor.dimension()) {
    return Error(kInvalidVector, "the vector has {} values, and model {:?} needs {}", values.size(),
                 model.name, model.extractor.dimension());
  }
  if (!AllFinite(values)) return Error(kInvalidVector, "the vector has a NaN or infinite value");
  constexpr float kLargestValue = 1e6;  // A much larger one would overflow.
  if (const float largest = values.cwiseAbs().maxCoeff(); largest > kLargestValue) {
    return Error(kInvalidVector, "the vector has the value {}, and the limit is {}", largest,
                 kLargestValue);
  }
  constexpr float kLargestLogPower = 100;
  if (const auto spectrum = Vector::Map(vector.spectrum().data(), vector.spectrum_size());
      spectrum.size() > 0 && (spectrum.size() != model.usual_spectra.mean.size() ||
                              !(spectrum.array().abs() <= kLargestLogPower).all())) {
    return Error(kInvalidVector, "the vector's spectrum is none that model {:?} makes", model.name);
  }
  // What a client sends when its own extraction failed. Two of them would match perfectly.
  if (values.minCoeff() == values.maxCoeff()) {
    return Error(kInvalidVector, "every value of the vector is {}, so it is no i-vector",
                 values[0]);
  }
  return absl::OkStatus();
}

// Clients often scale vectors to length 1. Once the back end had taken its mean off those, they
// would all look alike, and every impostor would pass.
absl::Status CheckLength(std::span<const float> values, const Model& model) {
  const double length = Vector::Map(values.data(), std::ssize(values)).norm();
  const double usual = std::sqrt(model.prior.covariance.trace() +
                                 (model.prior.mean + model.offset.cast<double>()).squaredNorm());
  const auto [least, most] =
      model.extractor.takes_audio()
          ? std::pair(usual / 3, usual * 3)
          : std::pair<double, double>(model.shortest_vector, model.longest_vector);
  if (length >= least && length <= most) return absl::OkStatus();
  return Error(
      kInvalidVector,
      "the vector's length is {:.3g}, and model {:?} takes {:.3g} to {:.3g}: send it as the "
      "model's extractor makes it, not rescaled",
      length, model.name, least, most);
}

absl::Status CheckQuality(const v1::Quality& quality) {
  if (!std::isfinite(quality.snr_db()) || !std::isfinite(quality.speech_seconds())) {
    return Error(kInvalidVector, "snr_db is {} and speech_seconds is {}, and both must be finite",
                 quality.snr_db(), quality.speech_seconds());
  }
  if (quality.has_speech_seconds() && quality.speech_seconds() < kMinSpeechSeconds) {
    return Error(kTooLittleSpeech, "speech_seconds is {}, and at least {} s of speech is needed",
                 quality.speech_seconds(), kMinSpeechSeconds);
  }
  return absl::OkStatus();
}

// Under the wrong model all voices look alike, so the only guess is that of the widest of Earmark's
// own, which the API states.
absl::StatusOr<const Model*> ModelOfDimension(Index dimension, std::span<const Model> models) {
  const std::vector fitting(std::from_range,
                            models | std::views::filter([&](const Model& each) {
                              return each.extractor.dimension() == dimension;
                            }) | std::views::transform([](const Model& each) { return &each; }));
  if (fitting.empty()) return &models.front();
  const auto yields = [&](const Model* other) {
    return fitting[0]->extractor.has_pmc() && other->extractor.has_pmc() &&
           other->sample_rate_hz() < fitting[0]->sample_rate_hz();
  };
  if (std::ranges::all_of(fitting | std::views::drop(1), yields)) return fitting[0];
  return Error(kInvalidVector, "the vector could be for any of {:n}, so name its model",
               fitting | std::views::transform(&Model::name));
}

absl::StatusOr<const Model*> ModelOf(const BareVector& vector, std::span<const Model> models,
                                     std::string_view default_model) {
  const std::string& fingerprint = vector.extractor_fingerprint;
  const Model* model = ModelOf(fingerprint, models);
  if (!vector.model.empty() || fingerprint.empty()) {
    const std::string_view name = vector.model.empty() ? default_model : vector.model;
    ASSIGN_OR_RETURN(model, name.empty() ? ModelOfDimension(std::ssize(vector.values), models)
                                         : FindModel(models, name));
  }
  if (model == nullptr || (!fingerprint.empty() && fingerprint != model->extractor.fingerprint)) {
    return InContext("the vector", OtherExtractor(fingerprint));
  }
  return model;
}

}  // namespace

absl::StatusOr<const Model*> FindModel(std::span<const Model> models, std::string_view name) {
  const auto found = std::ranges::find(models, name, &Model::name);
  if (found != models.end()) return &*found;
  return Error(kUnknownModel, "model is {:.64?}, and must be one of {:n}", name,
               models | std::views::transform(&Model::name));
}

absl::StatusOr<v1::Voiceprint> ToVoiceprint(const BareVector& vector, std::span<const Model> models,
                                            std::string_view default_model) {
  ASSIGN_OR_RETURN(const Model* model, ModelOf(vector, models, default_model));
  v1::Voiceprint voiceprint;
  voiceprint.set_format_version(kVoiceprintVersion);
  v1::Recording& recording = *voiceprint.add_recordings();
  if (vector.speech_seconds)
    recording.mutable_quality()->set_speech_seconds(*vector.speech_seconds);
  if (vector.snr_db) recording.mutable_quality()->set_snr_db(*vector.snr_db);
  v1::RawVector& raw = *recording.add_vectors();
  raw.set_model(model->name);
  raw.set_extractor_fingerprint(model->extractor.fingerprint);
  raw.mutable_values()->Add(vector.values.begin(), vector.values.end());
  RETURN_IF_ERROR(CheckValues(raw, *model));
  RETURN_IF_ERROR(CheckLength(vector.values, *model));
  return voiceprint;
}

absl::Status Validate(const v1::Voiceprint& voiceprint, std::span<const Model> models) {
  if (voiceprint.format_version() != kVoiceprintVersion) {
    return Error(kInvalidVoiceprint, "the voiceprint's format_version is {}, and must be {}",
                 voiceprint.format_version(), kVoiceprintVersion);
  }
  const v1::RawVector* foreign = nullptr;
  bool usable = false;
  for (const v1::Recording& recording : voiceprint.recordings()) {
    for (const v1::RawVector& vector : recording.vectors()) {
      if (const Model* model = ModelOf(vector.extractor_fingerprint(), models)) {
        RETURN_IF_ERROR(CheckValues(vector, *model));
        usable = true;
      } else {
        foreign = &vector;
      }
    }
    RETURN_IF_ERROR(CheckQuality(recording.quality()));
  }
  if (usable) return absl::OkStatus();
  if (foreign == nullptr) return Error(kInvalidVoiceprint, "the voiceprint has no vector");
  return InContext("the voiceprint", OtherExtractor(foreign->extractor_fingerprint()));
}

const v1::RawVector* FindVector(const v1::Recording& recording, const Model& model, bool pmc) {
  const v1::RawVector* found = nullptr;
  for (const v1::RawVector& vector : recording.vectors()) {
    if (vector.extractor_fingerprint() != model.extractor.fingerprint) continue;
    if (found == nullptr || vector.pmc_applied() == pmc) found = &vector;
  }
  return found;
}

}  // namespace earmark
