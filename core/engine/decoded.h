// Decoding that keeps to a budget of memory. A few kilobytes of Opus can hold ten minutes, so the
// size of a request says nothing of what it will take.
#pragma once

#include <memory>

#include "core/engine/trial.h"

namespace earmark {

// A recording up to this long needs no part of the budget, so long ones cannot crowd out logins.
inline constexpr double kShortRecordingSeconds = 40;

struct Decoded {
  Audio audio;
  // To be held for as long as the audio is, or anything of its size that was made from it.
  std::shared_ptr<Budget::Lease> lease;
};

// Decode, unless the recording is longer than what is left of options.decoded_seconds.
absl::StatusOr<Decoded> DecodeWithinBudget(const EncodedAudio& encoded,
                                           const EngineOptions& options, int highest_rate_hz);

}  // namespace earmark
