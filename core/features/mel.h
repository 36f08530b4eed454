#pragma once

#include <span>
#include <vector>

#include "core/math/matrix.h"

namespace earmark {

inline constexpr int kFramesPerSecond = 100;

// The mel scale: band edges are evenly spaced in log(1 + f / warp).
inline constexpr float kMelWarpHz = 700;

// See RemoveTones.
enum class Tones : bool { kKept, kRemoved };

struct FineSpectra {
  static constexpr Index kLowBins = 96;

  Matrix power;     // [T x B]
  Matrix low_bins;  // [T x kLowBins] The power of single bins, which show a sound's partials.
};

// Cuts sound into pre-emphasised frames of 25 ms, every 10 ms, and measures each one's power in
// mel bands from 60 Hz to 0.475 of the sample rate. Immutable.
//
// Legend: T frames, B bands, K bins of the transform.
class MelAnalyzer {
 public:
  // A higher `warp_hz` gives more of the bands to high frequencies.
  MelAnalyzer(int sample_rate_hz, int bands, float warp_hz = kMelWarpHz,
              Tones tones = Tones::kKept);

  // [T x B], with no rows if there is less than a frame of sound. A constant offset is ignored.
  [[nodiscard]] Matrix Analyze(std::span<const float> samples) const;
  [[nodiscard]] FineSpectra AnalyzeFinely(std::span<const float> samples) const;

  // The highest frequency at which `power` [T x B] is above `residue` times its strongest band.
  // Pre-emphasis flattens speech, so that little but a filter leaves a band below the default.
  [[nodiscard]] float BandwidthHz(const Matrix& power, float residue = 3e-4F) const;

  [[nodiscard]] int sample_rate_hz() const { return static_cast<int>(hop_) * kFramesPerSecond; }
  [[nodiscard]] Index bands() const { return centres_hz_.size(); }
  [[nodiscard]] float warp_hz() const { return warp_hz_; }

  // What each band's power is multiplied by to undo the pre-emphasis. [B]
  [[nodiscard]] const Vector& deemphasis() const { return deemphasis_; }

 private:
  // Neighbouring bands, and the only bins in which their filters are not zero.
  struct Block {
    Index band, bands, bin, bins;
  };

  [[nodiscard]] FineSpectra Measure(std::span<const float> samples, Index low_bins) const;

  Index hop_;
  float warp_hz_;
  Tones tones_;
  Vector window_;
  Matrix filters_;  // [K x B], from bin 1 up.
  std::vector<Block> blocks_;
  Vector centres_hz_;  // [B]
  Vector deemphasis_;  // [B]
};

}  // namespace earmark
