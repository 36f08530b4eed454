// Adds noise to speech at a stated signal-to-noise ratio.
#pragma once

#include "core/audio/audio.h"
#include "core/base/random.h"

namespace earmark {

// The mean power of the 25 ms frames, taken every 10 ms, that are no more than 30 dB under the
// 95th percentile. Unlike the power of the whole, it hardly depends on how long the pauses are.
[[nodiscard]] double SpeechPower(const Audio& audio);

// `speech` plus `noise`, which has the same rate, starts at a random offset and wraps. The SNR is
// SpeechPower over the mean power of what was added. Silence adds nothing, and nothing is clipped.
[[nodiscard]] Audio MixNoise(const Audio& speech, const Audio& noise, double snr_db,
                             Random& random);

}  // namespace earmark
