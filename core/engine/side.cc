#include "core/engine/side.h"

#include <algorithm>
#include <utility>

#include "core/audio/resample.h"
#include "core/audio/upsampling.h"
#include "core/base/stages.h"
#include "core/engine/decoded.h"
#include "core/engine/voiceprints.h"

namespace earmark {

namespace {

absl::StatusOr<Speech> FindSpeech(const Audio& audio, std::span<const Model> models) {
  const StageTimer timer(Stage::kFindSpeech);
  // As Decode does, so that a file and its samples get the same score.
  if (const int rate = models.front().sample_rate_hz(); audio.sample_rate_hz > rate) {
    return FindSpeech(Resample(audio, rate), models);
  }
  if (MirrorsTelephoneBand(audio)) return Speech::Find(Resample(audio, kTelephoneRateHz), models);
  return Speech::Find(audio, models);
}

}  // namespace

absl::StatusOr<Side> Side::Open(const Input& input, std::span<const Model> models,
                                const EngineOptions& options, std::string_view default_model) {
  struct Opener {
    std::span<const Model> models;
    const EngineOptions& options;
    std::string_view default_model;

    absl::StatusOr<Side> operator()(const EncodedAudio& encoded) const {
      RETURN_IF_ERROR(AudioModels(models).status());
      ASSIGN_OR_RETURN(const Decoded decoded,
                       DecodeWithinBudget(encoded, options, models.front().sample_rate_hz()));
      ASSIGN_OR_RETURN(Side side, (*this)(decoded.audio));
      side.lease_ = decoded.lease;
      return side;
    }
    absl::StatusOr<Side> operator()(const Audio& audio) const {
      ASSIGN_OR_RETURN(const std::span<const Model> listeners, AudioModels(models));
      ASSIGN_OR_RETURN(Speech speech, FindSpeech(audio, listeners));
      return Side(std::move(speech), options.bypass_snr_db);
    }
    absl::StatusOr<Side> operator()(const BareVector& vector) const {
      ASSIGN_OR_RETURN(v1::Voiceprint voiceprint,
                       earmark::ToVoiceprint(vector, models, default_model));
      return Checked(std::move(voiceprint));
    }
    absl::StatusOr<Side> operator()(const v1::Voiceprint& voiceprint) const {
      return Checked(voiceprint);
    }
    absl::StatusOr<Side> Checked(v1::Voiceprint voiceprint) const {
      RETURN_IF_ERROR(Validate(voiceprint, models));
      return Side(std::move(voiceprint), options.bypass_snr_db);
    }
  };
  return std::visit(Opener{models, options, default_model}, input);
}

bool Side::Covers(const Model& model) const {
  if (const auto* speech = std::get_if<Speech>(&source_)) return speech->Covers(model);
  return std::ranges::any_of(std::get<v1::Voiceprint>(source_).recordings(),
                             [&](const v1::Recording& recording) {
                               return FindVector(recording, model, false) != nullptr;
                             });
}

std::vector<Observation> Side::Observe(const Model& model, bool pmc) const {
  std::vector<Observation> observations;
  if (const auto* speech = std::get_if<Speech>(&source_)) {
    const StageTimer timer(Stage::kExtract);
    const bool noisy = MaybeNoisy(speech->quality());
    pmc = pmc && noisy && model.extractor.has_pmc();
    auto [raw, spectrum] = speech->Extract(model, pmc);
    observations.emplace_back(std::move(raw), std::move(spectrum), pmc, noisy, speech->quality());
    return observations;
  }
  for (const v1::Recording& recording : std::get<v1::Voiceprint>(source_).recordings()) {
    const bool noisy = MaybeNoisy(recording.quality());
    if (const v1::RawVector* vector = FindVector(recording, model, pmc && noisy)) {
      observations.emplace_back(Vector::Map(vector->values().data(), vector->values_size()),
                                Vector::Map(vector->spectrum().data(), vector->spectrum_size()),
                                vector->pmc_applied(), noisy, recording.quality());
    }
  }
  return observations;
}

v1::Voiceprint Side::ToVoiceprint(std::span<const Model> models) const {
  const auto* speech = std::get_if<Speech>(&source_);
  if (speech == nullptr) return std::get<v1::Voiceprint>(source_);

  const StageTimer timer(Stage::kExtract);
  v1::Voiceprint voiceprint;
  voiceprint.set_format_version(kVoiceprintVersion);
  v1::Recording& recording = *voiceprint.add_recordings();
  *recording.mutable_quality() = speech->quality();
  for (const Model& model : models) {
    for (const bool pmc : {false, true}) {
      if (!speech->Covers(model) ||
          (pmc && !(model.extractor.has_pmc() && MaybeNoisy(speech->quality()))))
        continue;
      const auto [values, spectrum] = speech->Extract(model, pmc);
      v1::RawVector& vector = *recording.add_vectors();
      vector.set_model(model.name);
      vector.set_extractor_fingerprint(model.extractor.fingerprint);
      vector.set_pmc_applied(pmc);
      vector.mutable_values()->Add(values.data(), values.data() + values.size());
      vector.mutable_spectrum()->Add(spectrum.begin(), spectrum.end());
    }
  }
  return voiceprint;
}

}  // namespace earmark
