#include "core/audio/demuxer.h"

#include <algorithm>
#include <cstdio>
#include <span>
#include <string>
#include <utility>

#include "core/audio/format_quirks.h"

namespace earmark {
namespace {

constexpr const char* kDemuxers = "aac,aiff,amr,au,caf,flac,matroska,mov,mp3,nistsphere,ogg,wav";

absl::StatusOr<const AVInputFormat*> Identify(std::string_view file) {
  static const AVInputFormat* const wav = av_find_input_format("wav");  // It takes 30 µs.
  if (IsWav(file)) return wav;
  // Formats with no signature take a longer look than the others.
  constexpr std::size_t kLongestLook = 1 << 17;
  for (std::size_t size = 2048;; size *= 4) {
    const bool last = size >= std::min(file.size(), kLongestLook);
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
    if (last) break;
  }
  return Error(kUnsupportedAudio,
               "the data is not audio in a supported format; samples without a header need their "
               "encoding and rate stated");
}

}  // namespace

absl::StatusOr<std::unique_ptr<Demuxer>> Demuxer::Create(std::string_view file) {
  ASSIGN_OR_RETURN(const AVInputFormat* kind, Identify(file));
  std::unique_ptr<Demuxer> demuxer(new Demuxer(file, *kind));
  RETURN_IF_ERROR(demuxer->ReadHeader());
  return demuxer;
}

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

absl::Status Demuxer::ReadHeader() {
  constexpr int kBufferBytes = 4096;
  constexpr int kMostTracks = 12;  // Each has an index, wanted or not. A phone's video has up to 8.

  io_ = ffmpeg::Own(
      avio_alloc_context(static_cast<std::uint8_t*>(ffmpeg::Allocated(av_malloc(kBufferBytes))),
                         kBufferBytes, /*write_flag=*/0, this, Read, nullptr, Seek));
  AVFormatContext* format = ffmpeg::Allocated(avformat_alloc_context());
  format->pb = io_.get();
  format->max_streams = kMostTracks;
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
  if (std::string_view(kind_.name) == "caf") {
    return static_cast<double>(stream_->nb_frames) * av_q2d(time_base());
  }
  if (format_->nb_streams > 1 || format_->duration <= 0) return 0;
  return static_cast<double>(format_->duration) / AV_TIME_BASE;
}

absl::StatusOr<double> Demuxer::MeasureSeconds(double frame_seconds, double enough_seconds) const {
  Demuxer scout(file_, kind_);
  RETURN_IF_ERROR(scout.ReadHeader());
  const double promised = scout.PromisedSeconds();
  const double tick = av_q2d(time_base());
  double seconds = 0;
  double end_seconds = 0;  // Later than `seconds` if the stream has gaps.
  double longest_packet = 0;
  std::size_t bytes = 0;
  int largest_packet_bytes = 0;
  for (const auto packet = ffmpeg::Own(av_packet_alloc()); seconds <= enough_seconds;
       av_packet_unref(packet.get())) {
    ASSIGN_OR_RETURN(const bool more, scout.Next(*packet));
    if (!more) break;
    // An index can list the same bytes again and again.
    bytes += std::max(packet->size, 1);
    largest_packet_bytes = std::max(largest_packet_bytes, packet->size);
    if (bytes > 2 * file_.size()) return Damaged(AVERROR_INVALIDDATA);
    const double stated = codec().codec_id == AV_CODEC_ID_OPUS
                              ? OpusSeconds(*packet)
                              : static_cast<double>(packet->duration) * tick;
    const double duration = stated > 0 ? stated : frame_seconds;
    seconds += duration;
    longest_packet = std::max(longest_packet, duration);
    end_seconds =
        std::max({end_seconds, seconds, (static_cast<double>(packet->pts) * tick) + duration});
  }
  // FFmpeg gives up on an index that is larger than it may allocate, and then finds no packet.
  if (bytes == 0 && promised > enough_seconds) return promised;
  // Headers round up to whole packets, and disagree on whether a codec's delay counts.
  const double tolerance = std::min(0.2 + longest_packet, promised / 4);
  if (seconds <= enough_seconds && end_seconds < promised - tolerance) {
    return Error(kDamagedAudio,
                 "the file is cut off: its header promises {:.2f} s, and {:.2f} s are there",
                 promised, end_seconds);
  }
  RETURN_IF_ERROR(CheckBitRate(codec(), largest_packet_bytes));
  return seconds;
}

absl::Status Demuxer::Damaged(int error) const {
  return Error(kDamagedAudio, "the file is cut off or damaged ({}: {})", kind_.long_name,
               ffmpeg::Describe(error));
}

}  // namespace earmark
