#include "core/audio/wav.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <sstream>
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

// FFmpeg's own growing buffer would stop at the largest allocation that it is allowed.
ffmpeg::Owned<AVIOContext> WritingTo(std::ostringstream& file) {
  constexpr int kBufferBytes = 1 << 16;
  const auto write = [](void* stream, std::uint8_t* bytes, int size) {
    static_cast<std::ostringstream*>(stream)->write(reinterpret_cast<char*>(bytes), size);
    return size;
  };
  const auto seek = [](void* stream, std::int64_t offset, int /*whence*/) -> std::int64_t {
    return static_cast<std::ostringstream*>(stream)->seekp(offset).tellp();
  };
  return ffmpeg::Own(
      avio_alloc_context(static_cast<std::uint8_t*>(ffmpeg::Allocated(av_malloc(kBufferBytes))),
                         kBufferBytes, /*write_flag=*/1, &file, nullptr, write, seek));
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

  std::ostringstream file;
  const auto io = WritingTo(file);
  muxer->pb = io.get();
  if (const int error = WriteSamples(*muxer, Quantise(audio.samples)); error < 0) {
    return Error(kUnwritableAudio, "cannot write a WAV file: {}", ffmpeg::Describe(error));
  }
  return std::move(file).str();
}

}  // namespace earmark
