#pragma once

#include <span>

#include "core/engine/engine.h"

namespace earmark {

inline constexpr Reason kAnotherVoice{absl::StatusCode::kFailedPrecondition, "ANOTHER_VOICE"};
inline constexpr Reason kNotComparable{absl::StatusCode::kFailedPrecondition, "NOT_COMPARABLE"};

// Fails if a recording among `inputs` is clearly not the voice of `enrolled`; or, if the engine can
// score nothing of that, of the longest among them. It also fails if the two share no model. Doubt
// passes: this guards against a mix-up of files or ids, and is no login.
absl::Status CheckOneVoice(const Engine& engine, const v1::Voiceprint& enrolled,
                           std::span<const v1::Voiceprint> inputs, const TrialOptions& options);

}  // namespace earmark
