#include "core/features/digital_silence.h"

#include <algorithm>
#include <limits>

#include "core/features/mel.h"
#include "core/math/matrix.h"

namespace earmark {

Audio WithoutDigitalSilence(const Audio& audio) {
  // Dither and codecs leave a little in what was meant as silence.
  constexpr float kRipple = 2e-4F;
  const auto sound = Vector::Map(audio.samples.data(), std::ssize(audio.samples));
  Audio kept{.sample_rate_hz = audio.sample_rate_hz};
  if (sound.size() == 0) return kept;
  const float peak = std::max(sound.cwiseAbs().maxCoeff(), std::numeric_limits<float>::min());

  Index start = 0;
  Index end = sound.size();
  while (start < end && sound[start] == 0) ++start;
  while (start < end && sound[end - 1] == 0) --end;

  kept.samples.reserve(end - start);
  const auto keep_until = [&](Index stop) {
    kept.samples.insert(kept.samples.end(), sound.data() + start, sound.data() + stop);
  };
  // A flat block marks a silence, whose exact edges are then found sample by sample.
  const Index block = audio.sample_rate_hz / kFramesPerSecond;
  for (Index first = start; first + block <= end; first += block) {
    const auto stretch = sound.segment(first, block);
    if (stretch.maxCoeff() - stretch.minCoeff() > kRipple * peak) continue;
    Index before = first;
    while (before > start && sound[before - 1] == stretch[0]) --before;
    keep_until(before);
    start = first + block;
    while (start < end && sound[start] == stretch[block - 1]) ++start;
    first = start - block;
  }
  keep_until(end);
  Vector::Map(kept.samples.data(), std::ssize(kept.samples)) *= 1 / peak;
  return kept;
}

}  // namespace earmark
