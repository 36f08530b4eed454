#pragma once

#include "core/audio/audio.h"

namespace earmark {

// `audio` as it comes out of a G.711 line: at 8 kHz, on the 255 levels of the µ-law.
[[nodiscard]] Audio ThroughG711(const Audio& audio);

}  // namespace earmark
