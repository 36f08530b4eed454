#pragma once

#include "core/audio/audio.h"
#include "core/base/random.h"

namespace earmark {

// A sound that is not speech, but has some of its marks: a melody, chords, beeps, a siren or a
// rhythm of bursts. A few recordings of music are too few to teach the speech detector that.
[[nodiscard]] Audio SyntheticSound(double seconds, int sample_rate_hz, Random& random);

// A steady noise, as of a fan or a motor: a coloured hiss, and often tones on top.
[[nodiscard]] Audio Drone(double seconds, int sample_rate_hz, Random& random);

// That of a small loudspeaker or a poor microphone: no bass, and peaks and dips.
[[nodiscard]] Audio SyntheticDevice(int sample_rate_hz, Random& random);

// A room's impulse response: the direct sound, and then echoes that die away.
[[nodiscard]] Audio SyntheticRoom(int sample_rate_hz, Random& random);

}  // namespace earmark
