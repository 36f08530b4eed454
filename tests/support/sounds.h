// Sounds that are not speech, at 16 kHz.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "core/audio/mix.h"

namespace earmark {

// `sample` gives the value at a time in seconds.
template <typename Sample>
[[nodiscard]] Audio Synthesize(double seconds, Sample sample) {
  Audio sound{.sample_rate_hz = 16'000};
  while (sound.seconds() < seconds) {
    sound.samples.push_back(static_cast<float>(sample(sound.seconds())));
  }
  return sound;
}

[[nodiscard]] inline Audio Tone(double hz, double seconds) {
  return Synthesize(seconds,
                    [&](double time) { return 0.3 * std::sin(2 * std::numbers::pi * hz * time); });
}

// White noise.
[[nodiscard]] inline Audio Hiss(double seconds, std::uint64_t seed = 0) {
  Random random(seed);
  return Synthesize(seconds, [&](double /*time*/) { return random.Uniform(-0.1, 0.1); });
}

[[nodiscard]] inline Audio InHiss(const Audio& speech, double snr_db, std::uint64_t seed = 0) {
  Random random(seed);
  return MixNoise(speech, Hiss(5, seed), snr_db, random);
}

}  // namespace earmark
