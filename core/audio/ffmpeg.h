// FFmpeg's C interface, with owners for its objects. Private to this folder.
#pragma once

#include <memory>
#include <new>
#include <string>

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libavutil/crc.h>
#include <libavutil/opt.h>
#include <libswresample/swresample.h>
}

namespace earmark::ffmpeg {

struct Free {
  void operator()(AVCodecContext* decoder) const { avcodec_free_context(&decoder); }
  void operator()(AVCodecParameters* parameters) const { avcodec_parameters_free(&parameters); }
  void operator()(AVFormatContext* format) const { avformat_close_input(&format); }
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(SwrContext* resampler) const { swr_free(&resampler); }
  void operator()(AVIOContext* io) const {
    av_free(io->buffer);
    avio_context_free(&io);
  }
};

template <typename T>
using Owned = std::unique_ptr<T, Free>;

// For the calls that fail only for want of memory, which then ends as it does with `new`.
template <typename T>
T* Allocated(T* object) {
  if (object == nullptr) throw std::bad_alloc();
  return object;
}

inline int Allocated(int result) {
  if (result < 0) throw std::bad_alloc();
  return result;
}

template <typename T>
[[nodiscard]] Owned<T> Own(T* object) {
  return Owned<T>(Allocated(object));
}

// Keeps FFmpeg from writing to standard error, and from allocating whatever a header asks for.
// Call it before anything else.
void SetUp();

[[nodiscard]] std::string Describe(int error);

}  // namespace earmark::ffmpeg
