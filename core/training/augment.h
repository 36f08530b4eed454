// Makes one recording sound like another speaker, room or microphone. Few speakers in a corpus
// were recorded twice, so the variation that the back end must learn to ignore has to be made.
#pragma once

#include <span>

#include "core/audio/audio.h"
#include "core/base/random.h"

namespace earmark {

// As a tape played at `speed`: pitch and formants move with the tempo.
[[nodiscard]] Audio ChangeSpeed(Audio audio, double speed);

// Passes `audio` through a filter of at most a second, keeping its length and timing.
[[nodiscard]] Audio Convolve(const Audio& audio, std::span<const float> response);

// A room's response with its reverberation set `reverb_db` under the direct sound.
[[nodiscard]] std::vector<float> WithReverbLevel(const Audio& room, double reverb_db);

// A smooth random equaliser, whose gain typically strays by `depth_db`.
[[nodiscard]] Audio Colour(const Audio& audio, double depth_db, Random& random);

[[nodiscard]] Audio BandPass(const Audio& audio, double low_hz, double high_hz);

// `seconds` of `audio` from a random place, or all of it if it is shorter.
[[nodiscard]] Audio RandomExcerpt(const Audio& audio, double seconds, Random& random);

}  // namespace earmark
