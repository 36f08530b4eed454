// Finds the noise in a recording: all of it, or just what is heard while nobody speaks.
#pragma once

#include <cstdint>
#include <span>

#include "core/audio/audio.h"
#include "core/base/status.h"

namespace earmark {

struct Model;

enum class NoiseSource : std::uint8_t { kEither, kAmbient, kPauses };

struct Background {
  // At the widest model's rate. It has no click, even when looped. Empty if nobody ever pauses.
  Audio noise;
  // kAmbient or kPauses.
  NoiseSource source;
};

// `models` take audio, widest first. With kEither, the pauses are taken if a speaker stands out. A
// silent recording is an error.
absl::StatusOr<Background> FindBackground(const Audio& recording, NoiseSource source,
                                          std::span<const Model> models);

}  // namespace earmark
