// What goes into a trial, and what comes out.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "core/audio/decode.h"
#include "core/base/status.h"
#include "core/engine/budget.h"
#include "core/noise/method.h"
#include "earmark/v1/voiceprint.pb.h"

namespace earmark {

struct NoiseModel;

struct EngineOptions {
  AudioLimits audio_limits;
  // Audio with a better SNR than this is not compensated.
  double bypass_snr_db = 25;
  // The seconds of long recordings that all threads together may hold decoded. Null for no limit.
  std::shared_ptr<Budget> decoded_seconds;
};

// A client's own raw i-vector. It does not own its values.
struct BareVector {
  std::span<const float> values;
  // The model whose extractor made it, by name, by fingerprint or both. With neither, the model
  // that the request names; failing that, the widest of its dimension, if that is beyond doubt.
  std::string model;
  std::string extractor_fingerprint;
  // Whatever is not stated is assumed to be at its least favourable.
  std::optional<float> speech_seconds;
  std::optional<float> snr_db;
};

// One side of a trial. It refers to data that must outlive the call.
using Input = std::variant<EncodedAudio, std::reference_wrapper<const Audio>, BareVector,
                           std::reference_wrapper<const v1::Voiceprint>>;

inline constexpr double kDefaultFalseAcceptRate = 0.01;

struct TrialOptions {
  // The share of impostors that may be accepted.
  double false_accept_rate = kDefaultFalseAcceptRate;
  // The part of that rate which this trial may spend, where an impostor gets several: one for each
  // look at a stream, or for each speaker in a gallery. However the trials depend on each other,
  // the chance that any accepts is at most the sum of their parts.
  double rate_share = 1;
  // Empty for the widest model that both sides cover.
  std::string model;
  Method method = kDefaultMethod;
  int iterations = 1;
  // Empty to choose among all noise models.
  std::string noise_model;
  // The caller's own noise models, which are candidates beside those of the models. Each must
  // have passed Engine::CheckFits.
  std::vector<std::shared_ptr<const NoiseModel>> added_noise_models;

  [[nodiscard]] absl::Status Validate() const;
};

// What was done about one side's noise.
struct Compensation {
  Method method = Method::kNone;
  // The noise model that was closest, and the SNR of its entry; unset if none was applied.
  std::string noise_model;
  std::optional<float> noise_snr_db;
  int iterations = 0;
};

enum class Decision : std::uint8_t { kInconclusive, kReject, kAccept };

struct Verdict {
  Decision decision = Decision::kInconclusive;
  // Why the trial is inconclusive, if it is. The fields below are then unset.
  absl::Status reason;
  // Natural-log likelihood ratios. A trial is accepted when the score reaches the threshold.
  double score = 0;
  double threshold = 0;
  // Accepted, and not merely because false_accept_rate was above its default.
  bool convincing = false;
  std::string model;
  // Both describe the probe.
  v1::Quality quality;
  Compensation compensation;
};

// An inconclusive verdict if `failure` only says that the input cannot be judged, or else the
// error.
absl::StatusOr<Verdict> InconclusiveOrError(const absl::Status& failure);

}  // namespace earmark
