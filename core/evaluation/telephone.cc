#include "core/evaluation/telephone.h"

#include <algorithm>
#include <cmath>

#include "core/audio/resample.h"

namespace earmark {
namespace {

// The µ-law is a floating-point number of five bits, taken of the magnitude plus a bias.
float RoundToMuLaw(float sample) {
  constexpr float kFullScale = 32'768;
  constexpr float kLoudest = 32'635;
  constexpr float kBias = 132;
  constexpr float kSteps = 32;
  int exponent = 0;
  const float fraction =
      std::frexp(std::min(std::abs(sample) * kFullScale, kLoudest) + kBias, &exponent);
  const float level = std::ldexp((std::floor(fraction * kSteps) + 0.5F) / kSteps, exponent);
  return std::copysign((level - kBias) / kFullScale, sample);
}

}  // namespace

Audio ThroughG711(const Audio& audio) {
  Audio narrow = Resample(audio, 8'000);
  std::ranges::transform(narrow.samples, narrow.samples.begin(), RoundToMuLaw);
  return narrow;
}

}  // namespace earmark
