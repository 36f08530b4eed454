// What the loudness of frames says: which hold the voice, which only noise, and the SNR. These
// rules find "speech" in any sound; whether there is any is for the SpeechDetector to say.
#pragma once

#include <vector>

#include "core/math/matrix.h"

namespace earmark {

// Indices of frames, in order.
using FrameList = std::vector<int>;

// In all of these, `power` is [frames x bands], with at least one frame.

// Scales `power` so that the voice, loud frames less quiet ones, has power 1. Recordings so scaled
// can lend each other their noise, and features do not depend on the gain.
[[nodiscard]] Matrix ScaleToUnitVoice(Matrix power);

// The frames that rise above the noise and are within 40 dB of the loud ones.
[[nodiscard]] FrameList LoudFrames(const Matrix& power);

// The quietest fifth of the frames, which stands for the noise.
[[nodiscard]] FrameList QuietFrames(const Matrix& power);

// The mean log power [B] of the loud frames, less its mean over the bands.
[[nodiscard]] Vector LongTermSpectrum(const Matrix& power);

// The quietest quarter of the recording, judged over 90 ms. QuietFrames has only the troughs of a
// noise; these stretches also show its true level and how it moves.
[[nodiscard]] FrameList PauseFrames(const Matrix& power);

// The power of active speech over that of the noise. `band_weights` undo any pre-emphasis.
[[nodiscard]] float EstimateSnrDb(const Matrix& power, const Vector& band_weights);

}  // namespace earmark
