#pragma once

#include "core/features/mel.h"
#include "core/math/network.h"
#include "core/training/sounds.h"

namespace earmark {

// Trains the speech detector on `examples` sounds of a few seconds: half are speech in noise down
// to -6 dB, and half are noise, music and synthetic sounds.
[[nodiscard]] Network TrainDetector(const MelAnalyzer& mel, const Corpus& corpus,
                                    const Sounds& sounds, int examples, Random random);

}  // namespace earmark
