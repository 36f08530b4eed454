// What FFmpeg's WAV demuxer keeps to itself or gets wrong. Private to this folder.
#pragma once

#include <cstddef>
#include <string_view>

#include "core/audio/ffmpeg.h"
#include "core/base/status.h"

namespace earmark {

[[nodiscard]] bool IsWav(std::string_view file);

// The contents of the data chunk, which start at `offset`, or an error if they are cut off.
absl::StatusOr<std::string_view> WavData(std::string_view file, std::size_t offset);

// Corrects the codec where FFmpeg would misread `data`, or refuses what is ambiguous.
absl::Status CorrectWavCodec(std::string_view file, std::string_view data,
                             AVCodecParameters& codec);

}  // namespace earmark
