#pragma once

#include "core/audio/decode.h"

namespace earmark::server {

// What one request may hold.
struct Limits {
  int max_message_mib = 32;
  AudioLimits audio;
  int max_id_bytes = 256;
  // Of one speaker or voiceprint.
  int max_recordings = 100;

  [[nodiscard]] int max_message_bytes() const { return max_message_mib * 1024 * 1024; }
};

}  // namespace earmark::server
