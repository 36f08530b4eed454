// Tells speech from other sound. Loudness cannot: a hum or a melody has loud and quiet frames too,
// and matches itself perfectly. A small network looks at how the spectrum moves instead.
//
// Legend: T frames, B bands.
#pragma once

#include <span>

#include "core/features/levels.h"
#include "core/features/mel.h"
#include "core/math/network.h"

namespace earmark {

// What the network sees of a recording: every 80 ms, a third of a second in detail, and the 1.6 s
// around it in outline, with how its partials move. A patch is blind to the level and the colour of
// the sound.
class Patches {
 public:
  static constexpr Index kHopFrames = 8;
  static constexpr Index kFrames = 32;

  [[nodiscard]] static Index Width(Index bands);

  explicit Patches(const FineSpectra& spectra);

  [[nodiscard]] Index size() const;
  [[nodiscard]] const Matrix& partials() const { return partials_; }

  // A row for each of the listed patches. Patch i starts at frame i * kHopFrames.
  [[nodiscard]] Matrix Rows(std::span<const int> patches) const;

 private:
  // Log power, averaged over two frames and over a hop.
  Matrix detail_;
  Matrix outline_;
  // PartialCues, averaged over a hop.
  Matrix partials_;
  Matrix band_groups_;  // [B x groups]
};

struct DetectedSpeech {
  // The stretches that hold speech, with their short pauses.
  FrameList frames;
  float seconds = 0;
  // Whether it is beyond doubt that the sound is speech and not, say, music.
  bool convincing = false;
};

[[nodiscard]] DetectedSpeech DetectSpeech(const Network& detector, const FineSpectra& spectra);

}  // namespace earmark
