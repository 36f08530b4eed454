#pragma once

#include "core/audio/audio.h"

namespace earmark {

// The same sound at another rate: equally long, not delayed, and flat up to 0.475 of the lower
// rate, where the mel bands end. Both rates must be positive.
[[nodiscard]] Audio Resample(const Audio& audio, int sample_rate_hz);

}  // namespace earmark
