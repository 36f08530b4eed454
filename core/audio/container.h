// The first half of decoding: from bytes to packets. Private to this folder.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "core/audio/decode.h"
#include "core/audio/ffmpeg.h"
#include "core/base/status.h"

namespace earmark {

// The packets of an input's audio stream, in order. It does not own the input's bytes.
class Container {
 public:
  static absl::StatusOr<std::unique_ptr<Container>> Open(const EncodedAudio& encoded);

  Container() = default;
  Container(const Container&) = delete;
  Container& operator=(const Container&) = delete;
  virtual ~Container() = default;

  [[nodiscard]] virtual const AVCodecParameters& codec() const = 0;
  [[nodiscard]] virtual AVRational time_base() const = 0;

  // How long the audio is, found without decoding it, or an error if it is cut off. A packet that
  // states no duration counts as `frame_seconds`. Counting may stop after `enough_seconds`.
  [[nodiscard]] virtual absl::StatusOr<double> MeasureSeconds(double frame_seconds,
                                                              double enough_seconds) const = 0;

  // Passes over at most `seconds`, if that can be done exactly, and returns how many samples of
  // each channel that was. Call it before Next.
  virtual std::int64_t Skip(double /*seconds*/) { return 0; }

  // Fills `packet` and returns true, or returns false at the end.
  virtual absl::StatusOr<bool> Next(AVPacket& packet) = 0;
};

}  // namespace earmark
