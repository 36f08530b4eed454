#include "core/audio/wav.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/audio/ffmpeg.h"

namespace earmark {
namespace {

constexpr Reason kUnwritableAudio{absl::StatusCode::kInvalidArgument, "UNWRITABLE_AUDIO"};

std::vector<std::int16_t> Quantise(const std::vector<float>& samples) {
  constexpr float kFullScale = 32'768;
  float excess = 1;
  for (const float sample : samples) {
    excess = std::max({excess, -sample, sample * kFullScale / (kFullScale - 1)});
  }
  std::vector<std::int16_t> levels(samples.size());
  std::ranges::transform(samples, levels.begin(), [gain = kFullScale / excess](float sample) {
    return static_cast<std::int16_t>(std::lrint(sample * gain));
  });
  return levels;
}

int WriteSamples(AVFormatContext& muxer, std::vector<std::int16_t> levels) {
  if (const int error = avformat_write_header(&muxer, nullptr); error < 0) return error;
  const auto packet = ffmpeg::Own(av_packet_alloc());
  packet->data = reinterpret_cast<std::uint8_t*>(levels.data());
  packet->size = static_cast<int>(levels.size() * sizeof(std::int16_t));
  if (const int error = av_write_frame(&muxer, packet.get()); error < 0) return error;
  return av_write_trailer(&muxer);
}

}  // namespace

absl::StatusOr<std::string> EncodeWav(const Audio& audio) {
  if (!std::ranges::all_of(audio.samples, [](float sample) { return std::isfinite(sample); })) {
    return Error(kUnwritableAudio, "cannot write a WAV file: a sample is not finite");
  }
  ffmpeg::SetUp();
  AVFormatContext* context = nullptr;
  ffmpeg::Allocated(avformat_alloc_output_context2(&context, nullptr, "wav", nullptr));
  const auto muxer = ffmpeg::Own(context);
  muxer->flags |= AVFMT_FLAG_BITEXACT | AVFMT_FLAG_CUSTOM_IO;  // No version tag; we close `pb`.

  AVCodecParameters& codec = *ffmpeg::Allocated(avformat_new_stream(context, nullptr))->codecpar;
  codec.codec_type = AVMEDIA_TYPE_AUDIO;
  codec.codec_id = AV_CODEC_ID_PCM_S16LE;
  codec.sample_rate = audio.sample_rate_hz;
  av_channel_layout_default(&codec.ch_layout, 1);

  ffmpeg::Allocated(avio_open_dyn_buf(&muxer->pb));
  const int error = WriteSamples(*muxer, Quantise(audio.samples));
  std::uint8_t* bytes = nullptr;
  const int size = avio_close_dyn_buf(muxer->pb, &bytes);
  const std::unique_ptr<std::uint8_t, decltype(&av_free)> owner(bytes, av_free);
  if (error < 0) {
    return Error(kUnwritableAudio, "cannot write a WAV file: {}", ffmpeg::Describe(error));
  }
  return std::string(reinterpret_cast<const char*>(bytes), size);
}

}  // namespace earmark
