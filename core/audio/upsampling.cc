#include "core/audio/upsampling.h"

#include <cmath>
#include <cstddef>

namespace earmark {

// Changing the sign of every other sample mirrors a spectrum about 4 kHz. Real sound does not
// correlate with its mirror image; such audio does, at a lag of 0 or 1 by where its samples fell.
bool MirrorsTelephoneBand(const Audio& audio) {
  // Wideband speech gives up to 0.05, repeated samples 0.2 to 0.5, and straight lines 0.8 or more.
  constexpr double kLeastCorrelation = 0.15;
  // Each block counts the same, so that no click decides.
  constexpr int kBlock = 320;
  if (audio.sample_rate_hz != 2 * kTelephoneRateHz) return false;

  double lag0 = 0;
  double lag1 = 0;
  int blocks = 0;
  for (std::size_t start = 0; start + kBlock + 3 <= audio.samples.size(); start += kBlock) {
    // The second difference, which lifts the upper half to the level of the lower.
    const auto bend = [x = &audio.samples[start]](int i) {
      return x[i] - (2 * x[i + 1]) + x[i + 2];
    };
    float power = 0;
    float same = 0;
    float next = 0;
#pragma omp simd reduction(+ : power, same, next)
    for (int i = 0; i < kBlock; ++i) {
      const float mirrored = static_cast<float>(1 - (2 * (i & 1))) * bend(i);
      power += bend(i) * bend(i);
      same += mirrored * bend(i);
      next += mirrored * bend(i + 1);
    }
    if (power == 0) continue;
    lag0 += same / power;
    lag1 += next / power;
    ++blocks;
  }
  return std::hypot(lag0, lag1) > kLeastCorrelation * blocks;
}

}  // namespace earmark
