#pragma once

#include <vector>

#include "core/features/levels.h"
#include "core/math/matrix.h"

namespace earmark {

struct CepstrumOptions {
  int bands = 40;
  // Cepstra 1 to this; the level, cepstrum 0, is replaced by the energy.
  int cepstra = 29;
  bool energy = true;
  // How many of the lowest cepstra have their first and second derivatives appended.
  int deltas = 19;
  int delta_deltas = 11;
  // How many of the lowest cepstra align a frame to the UBM, or 0 for all. The low ones say which
  // sound is being made, and the high ones who is making it. Aligned on all, each voice goes to
  // Gaussians of its own, and two voices are never compared sound for sound.
  int aligned_cepstra = 0;
  // Added to every band. What lies far below the voice, which any noise would bury, then cannot
  // move the features.
  float floor = 1e-7F;
  // Whether each feature is also divided by its deviation in the recording.
  bool normalize_variance = false;

  bool operator==(const CepstrumOptions&) const = default;

  // The places of those cepstra, the energy, as many deltas and half as many delta-deltas.
  [[nodiscard]] std::vector<int> AlignedFeatures() const;

  [[nodiscard]] int dimension() const { return cepstra + (energy ? 1 : 0) + deltas + delta_deltas; }
};

// Turns mel power into features. Immutable.
//
// Legend: T frames, B bands, D features.
class CepstrumMaker {
 public:
  explicit CepstrumMaker(const CepstrumOptions& options);

  // The features [frames x D] of the listed frames of `power` [T x B], which ScaleToUnitVoice has
  // scaled: cepstra, energy, deltas, delta-deltas.
  [[nodiscard]] Matrix Features(const Matrix& power, const FrameList& frames) const;

  // Takes the mean of `voiced` off `features`, since a fixed channel may have added it. The two may
  // be one matrix.
  void Normalize(const Matrix& voiced, Matrix& features) const;

  // The features, normalised.
  [[nodiscard]] Matrix VoiceFeatures(const Matrix& power, const FrameList& frames) const;

  [[nodiscard]] const CepstrumOptions& options() const { return options_; }

 private:
  CepstrumOptions options_;
  Matrix cosines_;  // [B x cepstra], padded with zeros to whole vectors.
};

}  // namespace earmark
