#pragma once

#include "core/audio/audio.h"

namespace earmark {

inline constexpr int kTelephoneRateHz = 8'000;

// Whether this is telephone audio that was upsampled by repeating samples or drawing lines between
// them, as Python's audioop does. Its band looks wide, but the upper half only mirrors the lower.
// False at any rate but 16 kHz, to which higher ones can be brought first.
[[nodiscard]] bool MirrorsTelephoneBand(const Audio& audio);

}  // namespace earmark
