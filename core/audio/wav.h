#pragma once

#include <string>

#include "core/audio/audio.h"
#include "core/base/status.h"

namespace earmark {

// The bytes of a 16-bit WAV file. Audio that would clip is scaled down to full scale.
absl::StatusOr<std::string> EncodeWav(const Audio& audio);

}  // namespace earmark
