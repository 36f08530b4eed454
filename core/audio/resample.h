#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "core/audio/audio.h"

struct SwrContext;

namespace earmark {

// The same sound at another rate: equally long, not delayed, and flat up to 0.475 of the lower
// rate, where the mel bands end. Both rates must be positive.
[[nodiscard]] Audio Resample(const Audio& audio, int sample_rate_hz);

// Resample for sound that comes in parts, none of which it keeps. Where they are cut makes no
// difference to the result.
class Resampler {
 public:
  // `expected_seconds` only saves moving the result as it grows.
  Resampler(int from_hz, int to_hz, double expected_seconds);

  void Add(std::span<const float> samples);

  // Of all that was added.
  [[nodiscard]] double seconds() const { return static_cast<double>(added_) / from_hz_; }

  [[nodiscard]] Audio Finish() &&;

 private:
  void Convert(std::span<const float> samples);

  int from_hz_;
  std::shared_ptr<SwrContext> filter_;  // Null if the rates are equal.
  std::int64_t added_ = 0;
  Audio result_;
};

}  // namespace earmark
