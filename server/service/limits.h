#pragma once

#include "core/audio/decode.h"
#include "server/noise/limits.h"

namespace earmark::server {

// For the failed attempts against one speaker.
struct AttemptLimits {
  // 0 for no limit.
  int max_failed = 10;
  // The time in which that many are forgiven, one after the other.
  int window_seconds = 86'400;
};

// What callers may send.
struct Limits {
  int max_message_mib = 32;
  AudioLimits audio;
  int max_id_bytes = 256;
  // Of one speaker or voiceprint.
  int max_recordings = 100;
  int max_batch_scores = 1'000'000;
  NoiseLimits noise;
  AttemptLimits attempts;

  [[nodiscard]] int max_message_bytes() const { return max_message_mib * 1024 * 1024; }
};

}  // namespace earmark::server
