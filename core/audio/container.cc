#include "core/audio/container.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "core/audio/demuxer.h"
#include "core/audio/format_quirks.h"

namespace earmark {
namespace {

// Samples of a fixed size, one after the other. They need no demuxer, and FFmpeg's would spend
// most of the time of a WAV file on looking for a compressed stream among them.
class BareSamples final : public Container {
 public:
  BareSamples(std::string_view bytes, ffmpeg::Owned<AVCodecParameters> codec)
      : codec_(std::move(codec)),
        unit_bytes_((bits() + 7) / 8),
        rest_(bytes.substr(0, bytes.size() - (bytes.size() % unit_bytes_))),
        seconds_(8.0 * static_cast<double>(rest_.size()) / static_cast<double>(bits()) /
                 codec_->sample_rate) {}

  [[nodiscard]] const AVCodecParameters& codec() const override { return *codec_; }
  [[nodiscard]] AVRational time_base() const override { return {1, codec_->sample_rate}; }

  [[nodiscard]] absl::StatusOr<double> MeasureSeconds(double /*frame_seconds*/,
                                                      double /*enough_seconds*/) const override {
    return seconds_;
  }

  std::int64_t Skip(double seconds) override {
    if (codec_->codec_id == AV_CODEC_ID_ADPCM_G722) return 0;  // Its decoder has a memory.
    const std::size_t available = rest_.size() / unit_bytes_;
    const auto count = static_cast<std::size_t>(
        std::min(seconds * codec_->sample_rate, static_cast<double>(available)));
    rest_.remove_prefix(count * unit_bytes_);
    return static_cast<std::int64_t>(count);
  }

  absl::StatusOr<bool> Next(AVPacket& packet) override {
    constexpr std::size_t kUnitsPerPacket = 8192;  // Few calls, and all in the cache.
    if (rest_.empty()) return false;
    const std::size_t size = std::min(rest_.size(), kUnitsPerPacket * unit_bytes_);
    ffmpeg::Allocated(av_new_packet(&packet, static_cast<int>(size)));
    rest_.remove_prefix(rest_.copy(reinterpret_cast<char*>(packet.data), size));
    return true;
  }

 private:
  // Of one sample of every channel.
  [[nodiscard]] std::size_t bits() const {
    return static_cast<std::size_t>(av_get_bits_per_sample(codec_->codec_id)) *
           codec_->ch_layout.nb_channels;
  }

  ffmpeg::Owned<AVCodecParameters> codec_;
  std::size_t unit_bytes_;  // The fewest whole bytes that hold those bits.
  std::string_view rest_;
  double seconds_;
};

AVCodecID CodecOf(RawFormat::Encoding encoding) {
  using enum RawFormat::Encoding;
  switch (encoding) {
    case kPcmS16Le:
      return AV_CODEC_ID_PCM_S16LE;
    case kPcmF32Le:
      return AV_CODEC_ID_PCM_F32LE;
    case kMuLaw:
      return AV_CODEC_ID_PCM_MULAW;
    case kALaw:
      return AV_CODEC_ID_PCM_ALAW;
    case kG722:
      return AV_CODEC_ID_ADPCM_G722;
  }
  std::unreachable();
}

absl::StatusOr<std::unique_ptr<Container>> OpenRaw(std::string_view bytes, const RawFormat& raw) {
  if (raw.sample_rate_hz <= 0 || raw.channels <= 0) {
    return Error(kInvalidOption,
                 "raw audio has sample_rate_hz {} and channels {}; both must be positive",
                 raw.sample_rate_hz, raw.channels);
  }
  if (raw.encoding == RawFormat::Encoding::kG722 &&
      (raw.sample_rate_hz != 16'000 || raw.channels != 1)) {
    return Error(kInvalidOption,
                 "raw audio has sample_rate_hz {} and channels {}; G.722 is one channel at 16000",
                 raw.sample_rate_hz, raw.channels);
  }
  auto codec = ffmpeg::Own(avcodec_parameters_alloc());
  codec->codec_type = AVMEDIA_TYPE_AUDIO;
  codec->codec_id = CodecOf(raw.encoding);
  codec->sample_rate = raw.sample_rate_hz;
  codec->ch_layout = {.order = AV_CHANNEL_ORDER_UNSPEC, .nb_channels = raw.channels};
  return std::make_unique<BareSamples>(bytes, std::move(codec));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Container>> Container::Open(const EncodedAudio& encoded) {
  ffmpeg::SetUp();
  if (encoded.bytes.empty()) return Error(kEmptyAudio, "the audio is empty");
  if (encoded.raw) return OpenRaw(encoded.bytes, *encoded.raw);

  ASSIGN_OR_RETURN(std::string_view file, WithoutId3Tags(encoded.bytes));
  ASSIGN_OR_RETURN(file, SoundOggPages(file, encoded.unfinished));
  ASSIGN_OR_RETURN(auto demuxer, Demuxer::Create(file));
  if (!IsWav(file)) return demuxer;

  ASSIGN_OR_RETURN(const std::string_view data,
                   WavData(file, demuxer->offset(), encoded.unfinished));
  auto codec = ffmpeg::Own(avcodec_parameters_alloc());
  ffmpeg::Allocated(avcodec_parameters_copy(codec.get(), &demuxer->codec()));
  RETURN_IF_ERROR(CorrectWavCodec(file, data, *codec));
  const bool is_pcm = av_get_exact_bits_per_sample(codec->codec_id) >= 8;
  if (!is_pcm || codec->ch_layout.nb_channels <= 0) return demuxer;
  return std::make_unique<BareSamples>(data, std::move(codec));
}

}  // namespace earmark
