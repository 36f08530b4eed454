#include "core/audio/frame_reader.h"

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

#include "core/audio/format_quirks.h"

namespace earmark {
namespace {

constexpr const char* kDecoders =
    "aac,adpcm_ima_qt,adpcm_ima_wav,adpcm_ms,alac,amrnb,amrwb,flac,g722,g726,gsm,gsm_ms,mp3float,"
    "opus,vorbis,pcm_alaw,pcm_mulaw,pcm_s8,pcm_u8,pcm_s16be,pcm_s16le,pcm_s24be,pcm_s24le,"
    "pcm_s32be,pcm_s32le,pcm_f32be,pcm_f32le,pcm_f64be,pcm_f64le";

// Over all channels. Four times FLAC's longest frame, which is the longest in use.
constexpr std::int64_t kMostSamplesInFrame = 1 << 21;

absl::Status Undecodable(int error) {
  return Error(kDamagedAudio, "the audio is cut off or damaged: {}", ffmpeg::Describe(error));
}

template <typename Sample>
float ToFloat(Sample sample) {
  if constexpr (std::is_floating_point_v<Sample>) {
    return static_cast<float>(sample);
  } else if constexpr (std::is_unsigned_v<Sample>) {
    return static_cast<float>(sample - 128) / 128;
  } else {
    return static_cast<float>(sample) / -static_cast<float>(std::numeric_limits<Sample>::min());
  }
}

template <typename Sample>
std::span<const float> Convert(const AVFrame& frame, int channel, std::vector<float>& buffer) {
  const bool planar = av_sample_fmt_is_planar(static_cast<AVSampleFormat>(frame.format)) != 0;
  const auto* in = reinterpret_cast<const Sample*>(frame.extended_data[planar ? channel : 0]);
  const std::size_t count = frame.nb_samples;
  const std::size_t stride = planar ? 1 : frame.ch_layout.nb_channels;
  if constexpr (std::is_same_v<Sample, float>) {
    if (stride == 1) return {in, count};
  }
  buffer.resize(count);
  float* out = buffer.data();
  if (stride == 1) {
#pragma omp simd
    for (std::size_t i = 0; i < count; ++i) out[i] = ToFloat(in[i]);
  } else {
    for (std::size_t i = 0; i < count; ++i) out[i] = ToFloat(in[(i * stride) + channel]);
  }
  return buffer;
}

}  // namespace

absl::StatusOr<FrameReader> FrameReader::Create(Container& container) {
  const AVCodecID id = container.codec().codec_id;
  const AVCodec* codec = avcodec_find_decoder(id);
  if (codec == nullptr || av_match_list(codec->name, kDecoders, ',') <= 0) {
    return Error(kUnsupportedAudio, "the audio's codec, {}, is not supported",
                 avcodec_get_name(id));
  }
  auto decoder = ffmpeg::Own(avcodec_alloc_context3(codec));
  ffmpeg::Allocated(avcodec_parameters_to_context(decoder.get(), &container.codec()));
  decoder->max_samples = kMostSamplesInFrame;
  decoder->pkt_timebase = container.time_base();
  // Lossy decoders would also stop at harmless oddities of common encoders.
  if (id == AV_CODEC_ID_FLAC) decoder->err_recognition = AV_EF_CRCCHECK | AV_EF_EXPLODE;
  if (const int error = avcodec_open2(decoder.get(), codec, nullptr); error < 0) {
    return Undecodable(error);
  }
  return FrameReader(container, std::move(decoder));
}

FrameReader::FrameReader(Container& container, ffmpeg::Owned<AVCodecContext> decoder)
    : container_(&container), decoder_(std::move(decoder)) {}

absl::StatusOr<bool> FrameReader::Next() {
  // The length is checked only once there is a frame, and a pause takes a byte for 20 ms.
  constexpr int kMostPacketsWithoutSound = 100'000;
  for (int packets = 0; packets < kMostPacketsWithoutSound; ++packets) {
    const int error = avcodec_receive_frame(decoder_.get(), frame_.get());
    if (error == 0) return true;
    if (error == AVERROR_EOF) return false;
    if (error != AVERROR(EAGAIN)) return Undecodable(error);
    RETURN_IF_ERROR(Feed());
  }
  return Error(kAudioOverLimit, "the audio has a pause of over {} packets",
               kMostPacketsWithoutSound);
}

absl::Status FrameReader::Feed() {
  av_packet_unref(packet_.get());
  ASSIGN_OR_RETURN(const bool more, container_->Next(*packet_));
  if (more) DropPadding(*packet_, container_->codec());
  if (more && !CarriesSound(*packet_, container_->codec())) return absl::OkStatus();
  const int error = avcodec_send_packet(decoder_.get(), more ? packet_.get() : nullptr);
  return error < 0 ? Undecodable(error) : absl::OkStatus();
}

std::span<const float> FrameReader::Samples(int channel) {
  switch (av_get_packed_sample_fmt(static_cast<AVSampleFormat>(frame_->format))) {
    case AV_SAMPLE_FMT_U8:
      return Convert<std::uint8_t>(*frame_, channel, converted_);
    case AV_SAMPLE_FMT_S16:
      return Convert<std::int16_t>(*frame_, channel, converted_);
    case AV_SAMPLE_FMT_S32:
      return Convert<std::int32_t>(*frame_, channel, converted_);
    case AV_SAMPLE_FMT_FLT:
      return Convert<float>(*frame_, channel, converted_);
    case AV_SAMPLE_FMT_DBL:
      return Convert<double>(*frame_, channel, converted_);
    default:
      std::unreachable();  // No listed decoder has another format.
  }
}

}  // namespace earmark
