#pragma once

#include "core/audio/audio.h"

namespace earmark {

// Cuts out padding, mutes and lost packets, and scales the rest to a peak of 1. They are not quiet
// moments of the room: left in, they would make any noisy recording look clean. Samples must be
// finite.
[[nodiscard]] Audio WithoutDigitalSilence(const Audio& audio);

}  // namespace earmark
