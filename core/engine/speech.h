#pragma once

#include <span>

#include "core/audio/audio.h"
#include "core/base/status.h"
#include "core/model/model.h"
#include "earmark/v1/voiceprint.pb.h"

namespace earmark {

// How far up speech must reach for a model, as a share of its sample rate.
inline constexpr float kBandNeeded = 0.35F;

// Less than this says nothing about a voice.
inline constexpr float kMinSpeechSeconds = 1;

// The speech in a recording that has passed the quality gates.
class Speech {
 public:
  // The widest of `models` that the audio covers finds the speech and measures it. `models` is
  // widest first, takes audio, and must outlive the result.
  static absl::StatusOr<Speech> Find(const Audio& audio, std::span<const Model> models);

  [[nodiscard]] bool Covers(const Model& model) const {
    return CoversBandOf(model) && (model.sex == Sex::kEither || model.sex == sex_);
  }
  [[nodiscard]] bool CoversBandOf(const Model& model) const {
    return model.extractor.takes_audio() && model.sample_rate_hz() <= widest_->sample_rate_hz();
  }

  struct Extracted {
    Vector raw;
    Vector spectrum;
  };

  // The i-vector and the long-term spectrum, under a model that the speech covers.
  [[nodiscard]] Extracted Extract(const Model& model, bool pmc) const;

  [[nodiscard]] const v1::Quality& quality() const { return quality_; }

 private:
  // A narrower model's view of the frames of speech. `sound` is at its rate.
  [[nodiscard]] Matrix PowerUnder(const Model& model, const Audio& sound) const;
  // That of the model of one sex whose UBM explains the speech best, if there is any.
  [[nodiscard]] Sex LikelierSex(std::span<const Model> models) const;

  const Model* widest_ = nullptr;
  Audio original_;    // Kept only for an extractor from Kaldi.
  Audio sound_;       // At the widest model's rate, less digital silence.
  FrameList frames_;  // Those of `sound_` in which there is speech.
  Matrix power_;      // The widest model's view of those frames.
  v1::Quality quality_;
  Sex sex_ = Sex::kEither;
};

}  // namespace earmark
