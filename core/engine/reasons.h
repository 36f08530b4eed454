// Why the Engine refuses an input, or cannot judge it.
#pragma once

#include <algorithm>
#include <array>

#include "core/audio/audio.h"
#include "core/base/status.h"
#include "core/math/matrix.h"

namespace earmark {

// Malformed input: an error.
inline constexpr Reason kInvalidVector{absl::StatusCode::kInvalidArgument, "INVALID_VECTOR"};
inline constexpr Reason kInvalidVoiceprint{absl::StatusCode::kInvalidArgument,
                                           "INVALID_VOICEPRINT"};
inline constexpr Reason kOtherExtractor{absl::StatusCode::kFailedPrecondition, "OTHER_EXTRACTOR"};
inline constexpr Reason kUnknownModel{absl::StatusCode::kNotFound, "MODEL_NOT_FOUND"};
inline constexpr Reason kUnknownNoiseModel{absl::StatusCode::kNotFound, "NOISE_MODEL_NOT_FOUND"};

// Well-formed input that cannot be judged: an inconclusive trial.
inline constexpr Reason kNonFiniteAudio{absl::StatusCode::kInvalidArgument, "NON_FINITE_AUDIO"};
inline constexpr Reason kNoSpeech{absl::StatusCode::kInvalidArgument, "NO_SPEECH"};
inline constexpr Reason kTooLittleSpeech{absl::StatusCode::kInvalidArgument, "TOO_LITTLE_SPEECH"};
inline constexpr Reason kBandTooNarrow{absl::StatusCode::kInvalidArgument, "BAND_TOO_NARROW"};
inline constexpr Reason kNoSharedModel{absl::StatusCode::kInvalidArgument, "NO_SHARED_MODEL"};

inline absl::Status CheckFinite(const Audio& audio) {
  if (AllFinite(Vector::Map(audio.samples.data(), std::ssize(audio.samples))))
    return absl::OkStatus();
  return Error(kNonFiniteAudio, "the audio has NaN or infinite samples");
}

[[nodiscard]] inline bool IsInconclusive(const absl::Status& status) {
  constexpr std::array kReasons{kNonFiniteAudio, kNoSpeech, kTooLittleSpeech, kBandTooNarrow,
                                kNoSharedModel};
  return std::ranges::contains(kReasons, ReasonOf(status), &Reason::name);
}

}  // namespace earmark
