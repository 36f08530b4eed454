// The second half of decoding: from packets to samples. Private to this folder.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/audio/container.h"
#include "core/audio/ffmpeg.h"
#include "core/base/status.h"

namespace earmark {

// Decodes a container one frame, a short run of every channel's samples, at a time.
class FrameReader {
 public:
  // `container` must outlive the reader.
  static absl::StatusOr<FrameReader> Create(Container& container);

  // Moves to the next frame and returns true, or returns false at the end.
  absl::StatusOr<bool> Next();

  // These describe the current frame. A header may lack them, or have them wrong.
  [[nodiscard]] int sample_rate_hz() const { return frame_->sample_rate; }
  [[nodiscard]] int channels() const { return frame_->ch_layout.nb_channels; }
  [[nodiscard]] int length() const { return frame_->nb_samples; }

  // How long the codec's frames are, as far as the current one tells.
  [[nodiscard]] double usual_seconds() const {
    return static_cast<double>(std::max(length(), decoder_->frame_size)) / sample_rate_hz();
  }

  // The samples of a channel, counted from 0. They are valid until the next call.
  std::span<const float> Samples(int channel);

 private:
  FrameReader(Container& container, ffmpeg::Owned<AVCodecContext> decoder);

  absl::Status Feed();

  Container* container_;
  ffmpeg::Owned<AVCodecContext> decoder_;
  ffmpeg::Owned<AVPacket> packet_ = ffmpeg::Own(av_packet_alloc());
  ffmpeg::Owned<AVFrame> frame_ = ffmpeg::Own(av_frame_alloc());
  std::vector<float> converted_;
};

}  // namespace earmark
