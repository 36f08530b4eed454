#pragma once

#include <span>

#include "core/math/matrix.h"

namespace earmark {

inline constexpr int kFramesPerSecond = 100;

// Cuts sound into pre-emphasised frames of 25 ms, every 10 ms, and measures each one's power in
// mel bands from 60 Hz to 0.475 of the sample rate. Immutable.
//
// Legend: T frames, B bands, K bins of the transform.
class MelAnalyzer {
 public:
  MelAnalyzer(int sample_rate_hz, int bands);

  // [T x B], with no rows if there is less than a frame of sound. A constant offset is ignored.
  [[nodiscard]] Matrix Analyze(std::span<const float> samples) const;

  // The highest frequency at which `power` [T x B] holds more than a codec's or filter's residue.
  [[nodiscard]] float BandwidthHz(const Matrix& power) const;

  [[nodiscard]] int sample_rate_hz() const { return static_cast<int>(hop_) * kFramesPerSecond; }

  // What each band's power is multiplied by to undo the pre-emphasis. [B]
  [[nodiscard]] const Vector& deemphasis() const { return deemphasis_; }

 private:
  Index hop_;
  Vector window_;
  Matrix filters_;     // [K x B], from bin 1 up.
  Vector centres_hz_;  // [B]
  Vector deemphasis_;  // [B]
};

}  // namespace earmark
