// What FFmpeg's demuxers keep to themselves or get wrong. Private to this folder.
#pragma once

#include <cstddef>
#include <string_view>

#include "core/audio/ffmpeg.h"
#include "core/base/status.h"

namespace earmark {

// Taggers put ID3 around any kind of file, and FFmpeg allows for it around only some.
absl::StatusOr<std::string_view> WithoutId3Tags(std::string_view file);

// False for what demuxers pass on and decoders then fail at, though nothing is wrong: tags and
// headers between joined files, padding, and the markers that AMR sends in place of a pause.
[[nodiscard]] bool CarriesSound(const AVPacket& packet, const AVCodecParameters& codec);

// SoX counts the byte that makes a WAV file's size even as a part of its GSM data.
void DropPadding(AVPacket& packet, const AVCodecParameters& codec);

// From the packet's first bytes. FFmpeg's figure is wrong in WebM made from other rates than 48
// kHz.
[[nodiscard]] double OpusSeconds(const AVPacket& packet);

// An error for MP3 of one bit a sample or less. Its encoder cuts such holes in the spectrum that
// any two voices pass for one.
absl::Status CheckBitRate(const AVCodecParameters& codec, int largest_packet_bytes);

// An error if this is an Ogg file with a partial or corrupt page, which FFmpeg drops in silence.
// Of an unfinished file, it leaves out the page that is still to end.
absl::StatusOr<std::string_view> SoundOggPages(std::string_view whole, bool unfinished);

[[nodiscard]] bool IsWav(std::string_view file);

// The contents of the data chunk, which start at `offset`, or an error if they are cut off.
absl::StatusOr<std::string_view> WavData(std::string_view file, std::size_t offset,
                                         bool unfinished);

// Corrects the codec where FFmpeg would misread `data`, or refuses what is ambiguous.
absl::Status CorrectWavCodec(std::string_view file, std::string_view data,
                             AVCodecParameters& codec);

}  // namespace earmark
