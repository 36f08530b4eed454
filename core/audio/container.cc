#include "core/audio/container.h"

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <span>
#include <string>
#include <utility>

#include "core/audio/wav_quirks.h"

namespace earmark {
namespace {

constexpr const char* kDemuxers =
    "aac,aiff,amr,au,caf,flac,matroska,mov,mp3,nistsphere,ogg,w64,wav";

// Samples of a fixed size, one after the other. They need no demuxer, and FFmpeg's would spend
// most of the time of a WAV file on looking for a compressed stream among them.
class BareSamples final : public Container {
 public:
  BareSamples(std::string_view bytes, ffmpeg::Owned<AVCodecParameters> codec)
      : codec_(std::move(codec)),
        sample_bits_(av_get_bits_per_sample(codec_->codec_id)),
        unit_bytes_(std::size_t{(sample_bits_ + 7U) / 8} * codec_->ch_layout.nb_channels),
        rest_(bytes.substr(0, bytes.size() - (bytes.size() % unit_bytes_))) {}

  [[nodiscard]] const AVCodecParameters& codec() const override { return *codec_; }
  [[nodiscard]] AVRational time_base() const override { return {1, codec_->sample_rate}; }

  absl::StatusOr<double> MeasureSeconds(double /*enough_seconds*/) override {
    return 8.0 * static_cast<double>(rest_.size()) / sample_bits_ / codec_->ch_layout.nb_channels /
           codec_->sample_rate;
  }

  std::int64_t Skip(double seconds) override {
    if (codec_->codec_id == AV_CODEC_ID_ADPCM_G722) return 0;  // Its decoder has a memory.
    const std::size_t count = std::min(static_cast<std::size_t>(seconds * codec_->sample_rate),
                                       rest_.size() / unit_bytes_);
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
  ffmpeg::Owned<AVCodecParameters> codec_;
  int sample_bits_;
  std::size_t unit_bytes_;  // The fewest whole bytes that hold a sample of every channel.
  std::string_view rest_;
};

// Whether an Ogg file's last page has all the bytes that its header lists (RFC 3533, section 6).
// FFmpeg drops a part of a page in silence.
bool EndsWithWholeOggPage(std::string_view file) {
  constexpr std::size_t kHeaderBytes = 27;
  while (file.starts_with("OggS")) {
    if (file.size() < kHeaderBytes) return false;
    const auto segments = static_cast<unsigned char>(file[kHeaderBytes - 1]);
    std::size_t size = kHeaderBytes + segments;
    for (const unsigned char length : file.substr(kHeaderBytes, segments)) size += length;
    if (file.size() < size) return false;
    file.remove_prefix(size);
  }
  return true;
}

// A file in memory, read by one of the listed demuxers.
class Demuxer final : public Container {
 public:
  Demuxer(std::string_view file, const AVInputFormat& kind) : file_(file), kind_(kind) {}

  // Reads the header, and starts over if it has been read before.
  absl::Status Start();

  [[nodiscard]] std::size_t offset() const { return avio_tell(io_.get()); }

  [[nodiscard]] const AVCodecParameters& codec() const override { return *stream_->codecpar; }
  [[nodiscard]] AVRational time_base() const override { return stream_->time_base; }
  absl::StatusOr<double> MeasureSeconds(double enough_seconds) override;
  absl::StatusOr<bool> Next(AVPacket& packet) override;

 private:
  static int Read(void* opaque, std::uint8_t* buffer, int size);
  static std::int64_t Seek(void* opaque, std::int64_t offset, int whence);

  [[nodiscard]] double PromisedSeconds() const;
  [[nodiscard]] absl::Status Damaged(int error) const {
    return Error(kDamagedAudio, "the {} file is cut off or damaged: {}", kind_.long_name,
                 ffmpeg::Describe(error));
  }

  std::string_view file_;
  const AVInputFormat& kind_;
  std::size_t position_ = 0;
  ffmpeg::Owned<AVIOContext> io_;
  ffmpeg::Owned<AVFormatContext> format_;
  AVStream* stream_ = nullptr;
};

int Demuxer::Read(void* opaque, std::uint8_t* buffer, int size) {
  auto& self = *static_cast<Demuxer*>(opaque);
  if (self.position_ >= self.file_.size()) return AVERROR_EOF;
  const std::size_t count = self.file_.copy(reinterpret_cast<char*>(buffer), size, self.position_);
  self.position_ += count;
  return static_cast<int>(count);
}

std::int64_t Demuxer::Seek(void* opaque, std::int64_t offset, int whence) {
  auto& self = *static_cast<Demuxer*>(opaque);
  if (whence == AVSEEK_SIZE) return std::ssize(self.file_);
  if (whence != SEEK_SET || offset < 0) return AVERROR(EINVAL);
  self.position_ = offset;
  return offset;
}

absl::Status Demuxer::Start() {
  constexpr int kBufferBytes = 4096;
  format_.reset();
  position_ = 0;
  io_ = ffmpeg::Own(
      avio_alloc_context(static_cast<std::uint8_t*>(ffmpeg::Allocated(av_malloc(kBufferBytes))),
                         kBufferBytes, /*write_flag=*/0, this, Read, nullptr, Seek));
  AVFormatContext* format = ffmpeg::Allocated(avformat_alloc_context());
  format->pb = io_.get();
  format->io_open = [](AVFormatContext*, AVIOContext**, const char*, int, AVDictionary**) {
    return AVERROR(EPERM);
  };
  const int error = avformat_open_input(&format, "", &kind_, nullptr);  // Frees it on failure.
  if (error == AVERROR_PATCHWELCOME) {
    return Error(kUnsupportedAudio, "this variant of {} is not supported", kind_.long_name);
  }
  if (error < 0) return Damaged(error);
  format_.reset(format);

  stream_ = nullptr;
  for (AVStream* stream : std::span(format->streams, format->nb_streams)) {
    if (stream->codecpar->codec_type != AVMEDIA_TYPE_AUDIO) {
      stream->discard = AVDISCARD_ALL;
    } else if (std::exchange(stream_, stream) != nullptr) {
      return Error(kUnsupportedAudio, "the file has several audio tracks; send one of them");
    }
  }
  if (stream_ == nullptr) return Error(kUnsupportedAudio, "the file has no audio track");
  return absl::OkStatus();
}

absl::StatusOr<bool> Demuxer::Next(AVPacket& packet) {
  while (true) {
    const int error = av_read_frame(format_.get(), &packet);
    if (error == AVERROR_EOF) return false;
    if (error < 0) return Damaged(error);
    if (packet.stream_index == stream_->index) return true;
    av_packet_unref(&packet);
  }
}

// What the header says, or zero.
double Demuxer::PromisedSeconds() const {
  if (stream_->duration > 0) return static_cast<double>(stream_->duration) * av_q2d(time_base());
  if (format_->nb_streams > 1 || format_->duration <= 0) return 0;
  return static_cast<double>(format_->duration) / AV_TIME_BASE;
}

absl::StatusOr<double> Demuxer::MeasureSeconds(double enough_seconds) {
  const double promised = PromisedSeconds();
  const double tick = av_q2d(time_base());
  double seconds = 0;
  double end_seconds = 0;  // Later than `seconds` if the stream has gaps.
  for (const auto packet = ffmpeg::Own(av_packet_alloc()); seconds <= enough_seconds;
       av_packet_unref(packet.get())) {
    ASSIGN_OR_RETURN(const bool more, Next(*packet));
    if (!more) break;
    const double duration = static_cast<double>(std::max<std::int64_t>(packet->duration, 0)) * tick;
    seconds += duration;
    end_seconds =
        std::max({end_seconds, seconds, (static_cast<double>(packet->pts) * tick) + duration});
  }
  // Headers round, and disagree on whether a codec's delay and padding count.
  const double tolerance = std::min(0.25, promised / 4);
  if (seconds <= enough_seconds && end_seconds < promised - tolerance) {
    return Error(kDamagedAudio,
                 "the file is cut off: its header promises {:.2f} s, and {:.2f} s are there",
                 promised, end_seconds);
  }
  RETURN_IF_ERROR(Start());
  return seconds;
}

absl::StatusOr<const AVInputFormat*> Identify(std::string_view file) {
  if (IsWav(file)) return av_find_input_format("wav");
  // Growing looks at the start, as FFmpeg's own probing takes: tags may come before the audio.
  for (std::size_t size = 2048;; size *= 4) {
    const bool last = size >= file.size();
    std::string start(file.substr(0, size));
    const auto length = static_cast<int>(start.size());
    start.append(AVPROBE_PADDING_SIZE, '\0');
    const AVProbeData probe{
        .filename = "", .buf = reinterpret_cast<unsigned char*>(start.data()), .buf_size = length};
    int score = last ? 1 : AVPROBE_SCORE_RETRY;
    if (const AVInputFormat* kind = av_probe_input_format2(&probe, /*is_opened=*/1, &score)) {
      if (av_match_list(kind->name, kDemuxers, ',') > 0) return kind;
      if (score > AVPROBE_SCORE_RETRY) {
        return Error(kUnsupportedAudio, "the data is {}, which is not a supported audio format",
                     kind->long_name);
      }
    }
    if (last || (size > (1 << 18) && !file.starts_with("ID3"))) break;
  }
  return Error(kUnsupportedAudio,
               "the data is not audio in a supported format; samples without a header need their "
               "encoding and rate stated");
}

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
  ffmpeg::Silence();
  const std::string_view file = encoded.bytes;
  if (file.empty()) return Error(kEmptyAudio, "the audio is empty");
  if (encoded.raw) return OpenRaw(file, *encoded.raw);
  if (!EndsWithWholeOggPage(file)) {
    return Error(kDamagedAudio, "the Ogg file is cut off in the middle of a page");
  }

  ASSIGN_OR_RETURN(const AVInputFormat* kind, Identify(file));
  auto demuxer = std::make_unique<Demuxer>(file, *kind);
  RETURN_IF_ERROR(demuxer->Start());
  if (!IsWav(file)) return demuxer;

  ASSIGN_OR_RETURN(const std::string_view data, WavData(file, demuxer->offset()));
  auto codec = ffmpeg::Own(avcodec_parameters_alloc());
  ffmpeg::Allocated(avcodec_parameters_copy(codec.get(), &demuxer->codec()));
  RETURN_IF_ERROR(CorrectWavCodec(file, data, *codec));
  const bool is_pcm = av_get_exact_bits_per_sample(codec->codec_id) >= 8;
  if (!is_pcm || codec->ch_layout.nb_channels <= 0) return demuxer;
  return std::make_unique<BareSamples>(data, std::move(codec));
}

}  // namespace earmark
