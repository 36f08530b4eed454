#pragma once

#include "core/audio/decode.h"
#include "server/noise/limits.h"

namespace earmark::server {

// What callers may send.
struct Limits {
  int max_message_mib = 32;
  AudioLimits audio;
  int max_id_bytes = 256;
  // Of one speaker or voiceprint.
  int max_recordings = 100;
  NoiseLimits noise;

  [[nodiscard]] int max_message_bytes() const { return max_message_mib * 1024 * 1024; }
};

}  // namespace earmark::server
