// How a sound's partials move, which bands are too coarse to show. Those of a note or a machine
// hold still, and those of a voice glide and are gone within a syllable.
//
// Legend: T frames, K bins.
#pragma once

#include "core/math/matrix.h"

namespace earmark {

inline constexpr Index kPartialCues = 18;

// For each row of `log_bins` [T x K], and in three zones of frequency: how sharp the partials are,
// how much of them remains 2, 4, 8 and 16 rows later, and how fast they glide. [T x kPartialCues]
[[nodiscard]] Matrix PartialCues(const Matrix& log_bins);

// How much of the partials remains 8 rows later, over all of `cues`: about 0.1 of one voice or of
// many, and 0.5 of music.
[[nodiscard]] float Steadiness(const Matrix& cues);

}  // namespace earmark
