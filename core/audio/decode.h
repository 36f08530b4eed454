// Turns what callers send into samples. Everything is read from memory, by a fixed list of
// FFmpeg's demuxers and decoders; no file or URL that the input names is ever opened.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

#include "core/audio/audio.h"
#include "core/base/status.h"

namespace earmark {

inline constexpr Reason kEmptyAudio{absl::StatusCode::kInvalidArgument, "EMPTY_AUDIO"};
// Not audio at all, or not in one of the formats that docs/audio.md lists.
inline constexpr Reason kUnsupportedAudio{absl::StatusCode::kInvalidArgument, "UNSUPPORTED_AUDIO"};
// Cut off, or corrupt.
inline constexpr Reason kDamagedAudio{absl::StatusCode::kInvalidArgument, "DAMAGED_AUDIO"};
inline constexpr Reason kAudioOverLimit{absl::StatusCode::kInvalidArgument, "AUDIO_OVER_LIMIT"};
inline constexpr Reason kChannelsDiffer{absl::StatusCode::kInvalidArgument, "CHANNELS_DIFFER"};

// Describes samples that come without a header.
struct RawFormat {
  enum class Encoding : std::uint8_t { kPcmS16Le, kPcmF32Le, kMuLaw, kALaw, kG722 };

  Encoding encoding = Encoding::kPcmS16Le;
  int sample_rate_hz = 0;
  int channels = 1;
};

// A file's bytes, or raw samples. It does not own them.
struct EncodedAudio {
  std::string_view bytes;
  std::optional<RawFormat> raw;
  // The channel to use, counted from 1. Needed only when the channels differ in content.
  std::optional<int> channel;
  // The part to use. The limit on length then applies to this part alone.
  std::optional<Segment> segment;
  // Whether more bytes will follow, so that an end before the header's is no damage.
  bool unfinished = false;
};

struct AudioLimits {
  double max_seconds = 600;
  int max_channels = 8;
  int min_sample_rate_hz = 8'000;
  int max_sample_rate_hz = 192'000;
};

// Whether audio was refused for its length alone, and not for its rate or channels.
[[nodiscard]] bool IsTooLong(const absl::Status& failure);

// One channel at the input's own rate, or at `highest_rate_hz` if that is lower. It is resampled as
// it is read, so that only the result takes memory. Samples that are not finite stay so.
absl::StatusOr<Audio> Decode(const EncodedAudio& encoded, const AudioLimits& limits = {},
                             std::optional<int> highest_rate_hz = {});

// Decode for a file on disk, whose path any error names.
absl::StatusOr<Audio> DecodeFile(const std::filesystem::path& path, const AudioLimits& limits = {});

}  // namespace earmark
