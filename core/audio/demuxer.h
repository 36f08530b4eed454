// Private to this folder.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "core/audio/container.h"

namespace earmark {

// A file in memory, read by one of the listed demuxers.
class Demuxer final : public Container {
 public:
  static absl::StatusOr<std::unique_ptr<Demuxer>> Create(std::string_view file);

  // Where in the file the next packet is.
  [[nodiscard]] std::size_t offset() const { return avio_tell(io_.get()); }

  [[nodiscard]] const AVCodecParameters& codec() const override { return *stream_->codecpar; }
  [[nodiscard]] AVRational time_base() const override { return stream_->time_base; }
  [[nodiscard]] absl::StatusOr<double> MeasureSeconds(double frame_seconds,
                                                      double enough_seconds) const override;
  absl::StatusOr<bool> Next(AVPacket& packet) override;

 private:
  Demuxer(std::string_view file, const AVInputFormat& kind) : file_(file), kind_(kind) {}

  absl::Status ReadHeader();

  static int Read(void* opaque, std::uint8_t* buffer, int size);
  static std::int64_t Seek(void* opaque, std::int64_t offset, int whence);

  [[nodiscard]] double PromisedSeconds() const;
  [[nodiscard]] absl::Status Damaged(int error) const;

  std::string_view file_;
  const AVInputFormat& kind_;
  std::size_t position_ = 0;
  ffmpeg::Owned<AVIOContext> io_;
  ffmpeg::Owned<AVFormatContext> format_;
  AVStream* stream_ = nullptr;
};

}  // namespace earmark
