// Tells speech from other sound. Loudness cannot: a hum or a melody has loud and quiet frames too,
// and matches itself perfectly. A small network looks at how the spectrum moves instead.
//
// Legend: T frames, B bands.
#pragma once

#include "core/features/levels.h"
#include "core/math/network.h"

namespace earmark {

// The network judges a patch of this many frames at a time.
inline constexpr Index kPatchFrames = 32;

constexpr Index PatchSize(Index bands) { return kPatchFrames / 2 * bands; }

// A row for each patch of `power` [T x B], one every `hop` frames, which is even. A patch is blind
// to the level and the colour of the sound.
[[nodiscard]] Matrix Patches(const Matrix& power, Index hop);

struct DetectedSpeech {
  // The stretches that hold speech, with their short pauses.
  FrameList frames;
  float seconds = 0;
};

[[nodiscard]] DetectedSpeech DetectSpeech(const Network& detector, const Matrix& power);

}  // namespace earmark
