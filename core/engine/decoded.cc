#include "core/engine/decoded.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/stages.h"

namespace earmark {

// Decode refuses what is over its limit from the packets alone, before it takes any memory. So the
// limit is raised in a few steps, each paid for in advance.
absl::StatusOr<Decoded> DecodeWithinBudget(const EncodedAudio& encoded,
                                           const EngineOptions& options, int highest_rate_hz) {
  const StageTimer timer(Stage::kDecode);
  const double longest = options.audio_limits.max_seconds;
  AudioLimits limits = options.audio_limits;
  if (options.decoded_seconds) limits.max_seconds = std::min(kShortRecordingSeconds, longest);

  absl::StatusOr<Audio> audio = Decode(encoded, limits, highest_rate_hz);
  std::shared_ptr<Budget::Lease> lease;
  while (IsTooLong(audio.status()) && limits.max_seconds < longest) {
    limits.max_seconds = std::min(4 * limits.max_seconds, longest);
    if (!lease) lease = std::make_shared<Budget::Lease>(*options.decoded_seconds);
    if (!lease->TryResize(std::llround(limits.max_seconds))) {
      return Error(kOverloaded, "the server is busy with long recordings; try again shortly");
    }
    audio = Decode(encoded, limits, highest_rate_hz);
  }
  RETURN_IF_ERROR(audio.status());
  if (lease) lease->TryResize(std::llround(audio->seconds()));
  return Decoded{.audio = *std::move(audio), .lease = std::move(lease)};
}

}  // namespace earmark
