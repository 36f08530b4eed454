#include "core/features/levels.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/math/kernels.h"
#include "core/math/moments.h"

namespace earmark {
namespace {

constexpr double kLoud = 0.95;
constexpr double kQuiet = 0.2;
constexpr float kTiny = std::numeric_limits<float>::min();

template <typename Predicate>
FrameList FramesWhere(const Vector& levels, Predicate wanted) {
  FrameList frames;
  frames.reserve(levels.size());
  for (int frame = 0; frame < levels.size(); ++frame) {
    if (wanted(levels[frame])) frames.push_back(frame);
  }
  return frames;
}

FrameList Quietest(const Vector& levels, double share) {
  const float threshold = Quantile(levels, share);
  return FramesWhere(levels, [&](float level) { return level <= threshold; });
}

}  // namespace

Matrix ScaleToUnitVoice(Matrix power) {
  const Vector levels = RowSums(power);
  const float loud = Quantile(levels, kLoud);
  // A steady sound has no voice to speak of.
  power /= std::max({loud - Quantile(levels, kQuiet), 0.01F * loud, kTiny});
  return power;
}

FrameList LoudFrames(const Matrix& power) {
  const Vector levels = RowSums(power);
  const float loud = Quantile(levels, kLoud);
  const float floor = std::max(Quantile(levels, 0.1), kTiny);
  // In decibels: max(loud - 40, floor + (loud - floor) / 20). Weak sounds say much of a voice, and
  // PMC accounts for the noise that comes in with them.
  const float threshold =
      std::min(loud, std::max(1e-4F * loud, floor * std::pow(loud / floor, 0.05F)));
  return FramesWhere(levels, [&](float level) { return level >= threshold; });
}

Vector LongTermSpectrum(const Matrix& power) {
  constexpr float kFloor = 1e-7F;
  const Vector levels = RowSums(power);
  const float threshold = Quantile(levels, 0.4);
  const FrameList loud = FramesWhere(levels, [&](float level) { return level >= threshold; });
  const Vector spectrum = ColumnMeans(LogAbove(SelectRows(power, loud), kFloor));
  return spectrum.array() - spectrum.mean();
}

FrameList QuietFrames(const Matrix& power) { return Quietest(RowSums(power), kQuiet); }

FrameList PauseFrames(const Matrix& power) { return Quietest(MovingMean(RowSums(power), 4), 0.25); }

float EstimateSnrDb(const Matrix& power, const Vector& band_weights) {
  // Active speech averages less than its loud frames, and noise more than its quiet ones.
  constexpr float kOffsetDb = -7.5F;
  // Fluent speech leaves little more than this share of its frames to the noise.
  constexpr double kPauses = 0.08;
  const Vector levels = power * band_weights;
  const float noise = std::max(levels(Quietest(levels, kPauses)).mean(), kTiny);
  const float ratio = (Quantile(levels, kLoud) - noise) / noise;
  return 10 * std::log10(std::clamp(ratio, 0.1F, 1e8F)) + kOffsetDb;
}

}  // namespace earmark
