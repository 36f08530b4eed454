#include "core/audio/format_quirks.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <ranges>
#include <utility>

#include "core/audio/decode.h"

namespace earmark {
namespace {

constexpr std::size_t kFormTypeOffset = 8;
constexpr std::size_t kRf64DataSizeOffset = 28;

// A program that writes to a pipe cannot go back to fill in the size. It leaves zero, or a number
// close to 2 or 4 GiB.
bool IsPlaceholder(std::uint64_t size) {
  constexpr std::uint64_t kTwoGib = std::uint64_t{1} << 31;
  constexpr std::uint64_t kMargin = 1 << 17;
  return size == 0 || (size > kMargin && (size + kMargin) % kTwoGib <= 2 * kMargin);
}

bool IsBigEndian(std::string_view file) { return file.starts_with("RIFX"); }

template <typename Integer>
Integer IntegerAt(std::string_view file, std::size_t offset) {
  Integer value = 0;
  std::memcpy(&value, file.data() + offset, sizeof value);
  return IsBigEndian(file) ? std::byteswap(value) : value;
}

constexpr auto kBigEndianTwins = std::to_array<std::pair<AVCodecID, AVCodecID>>({
    {AV_CODEC_ID_PCM_S16LE, AV_CODEC_ID_PCM_S16BE},
    {AV_CODEC_ID_PCM_S24LE, AV_CODEC_ID_PCM_S24BE},
    {AV_CODEC_ID_PCM_S32LE, AV_CODEC_ID_PCM_S32BE},
    {AV_CODEC_ID_PCM_F32LE, AV_CODEC_ID_PCM_F32BE},
    {AV_CODEC_ID_PCM_F64LE, AV_CODEC_ID_PCM_F64BE},
});

// RFC 3533, section 6.
constexpr std::string_view kOggSignature = "OggS";
constexpr std::size_t kOggChecksumOffset = 22;
constexpr std::size_t kOggHeaderBytes = 27;

bool HasRightChecksum(std::string_view ogg_page) {
  constexpr std::string_view kBlank("\0\0\0\0", 4);
  std::uint32_t sum = 0;
  for (const std::string_view part : {ogg_page.substr(0, kOggChecksumOffset), kBlank,
                                      ogg_page.substr(kOggChecksumOffset + kBlank.size())}) {
    sum = av_crc(av_crc_get_table(AV_CRC_32_IEEE), sum,
                 reinterpret_cast<const std::uint8_t*>(part.data()), part.size());
  }
  return std::byteswap(sum) == IntegerAt<std::uint32_t>(ogg_page, kOggChecksumOffset);
}

}  // namespace

absl::StatusOr<std::string_view> WithoutId3Tags(std::string_view file) {
  constexpr std::size_t kHeaderBytes = 10;    // Version 2. Its last four hold a size, 7 bits each.
  constexpr std::size_t kTrailerBytes = 128;  // Version 1.
  while (file.starts_with("ID3") && file.size() >= kHeaderBytes) {
    std::size_t size = 0;
    for (const unsigned char bits : file.substr(kHeaderBytes - 4, 4)) size = (size << 7) + bits;
    if (kHeaderBytes + size >= file.size()) {
      return Error(kDamagedAudio, "the file is cut off before the end of its ID3 tag");
    }
    file.remove_prefix(kHeaderBytes + size);
  }
  if (file.size() > kTrailerBytes && file.substr(file.size() - kTrailerBytes).starts_with("TAG")) {
    file.remove_suffix(kTrailerBytes);
  }
  return file;
}

bool CarriesSound(const AVPacket& packet, const AVCodecParameters& codec) {
  const std::string_view bytes(reinterpret_cast<const char*>(packet.data), packet.size);
  if (bytes.empty()) return false;
  const int amr_frame_type = (packet.data[0] >> 3) & 0xF;
  switch (codec.codec_id) {
    case AV_CODEC_ID_AMR_NB:
      return amr_frame_type < 8;
    case AV_CODEC_ID_AMR_WB:
      return amr_frame_type < 9;
    case AV_CODEC_ID_OPUS:
      return !bytes.starts_with("OpusHead") && !bytes.starts_with("OpusTags");
    case AV_CODEC_ID_MP3:
      return bytes.find_first_not_of('\0') != std::string_view::npos &&
             std::ranges::none_of(std::array{"ID3", "TAG", "APETAGEX", "LYRICS"},
                                  [&](const char* tag) { return bytes.starts_with(tag); });
    default:
      return true;
  }
}

void DropPadding(AVPacket& packet, const AVCodecParameters& codec) {
  if (codec.codec_id == AV_CODEC_ID_GSM_MS && codec.block_align > 0) {
    av_shrink_packet(&packet, packet.size - (packet.size % codec.block_align));
  }
}

// RFC 6716, section 3.1.
double OpusSeconds(const AVPacket& packet) {
  constexpr auto kFrameMs = std::to_array<double>({
      10,  20, 40, 60, 10,  20, 40, 60, 10,  20, 40, 60,                 // SILK.
      10,  20, 10, 20,                                                   // Hybrid.
      2.5, 5,  10, 20, 2.5, 5,  10, 20, 2.5, 5,  10, 20, 2.5, 5, 10, 20  // CELT.
  });
  if (packet.size == 0) return 0;
  const int counted_frames = packet.size > 1 ? packet.data[1] & 0x3F : 0;
  const std::array frames{1, 2, 2, counted_frames};
  return frames[packet.data[0] & 3] * kFrameMs[packet.data[0] >> 3] / 1000;
}

absl::Status CheckBitRate(const AVCodecParameters& codec, int largest_packet_bytes) {
  constexpr int kOneBitEach = 576 / 8;  // The frames of rates up to 24 kHz have so many samples.
  if (codec.codec_id != AV_CODEC_ID_MP3 || largest_packet_bytes > kOneBitEach)
    return absl::OkStatus();
  return Error(kUnsupportedAudio,
               "the MP3's bit rate is too low to tell voices apart; use 32 kb/s or more");
}

absl::StatusOr<std::string_view> SoundOggPages(std::string_view whole, bool unfinished) {
  if (!whole.starts_with(kOggSignature)) return whole;
  std::string_view file = whole;
  while (file.contains(kOggSignature)) {
    std::size_t size = kOggHeaderBytes;
    if (file.size() >= size) {
      const auto segments = static_cast<unsigned char>(file[kOggHeaderBytes - 1]);
      size += segments;
      for (const unsigned char length : file.substr(kOggHeaderBytes, segments)) size += length;
    }
    if (file.size() < size) {
      if (unfinished) return whole.substr(0, whole.size() - file.size());
      return Error(kDamagedAudio, "the Ogg file is cut off in the middle of a page");
    }
    if (!HasRightChecksum(file.substr(0, size))) {
      return Error(kDamagedAudio, "the Ogg file is damaged: a page fails its checksum");
    }
    file.remove_prefix(size);
  }
  return whole;
}

bool IsWav(std::string_view file) {
  return file.size() > kFormTypeOffset && file.substr(kFormTypeOffset).starts_with("WAVE");
}

absl::StatusOr<std::string_view> WavData(std::string_view file, std::size_t offset,
                                         bool unfinished) {
  const bool wide = !file.starts_with("RIF");  // RF64 or BW64.
  if (offset > file.size() || offset < kRf64DataSizeOffset + sizeof(std::uint64_t)) {
    return Error(kDamagedAudio, "the WAV file is cut off before its samples");
  }
  const std::uint64_t size = wide ? IntegerAt<std::uint64_t>(file, kRf64DataSizeOffset)
                                  : IntegerAt<std::uint32_t>(file, offset - sizeof(std::uint32_t));
  const std::string_view rest = file.substr(offset);
  if (IsPlaceholder(size)) return rest;
  // Some writers count the header in, which is never a hundredth of a recording.
  if (!unfinished && rest.size() < size - (size / 100)) {
    return Error(
        kDamagedAudio,
        "the WAV file is cut off: its header promises {} bytes of samples, and {} are there", size,
        rest.size());
  }
  return rest.substr(0, size);
}

absl::Status CorrectWavCodec(std::string_view file, std::string_view data,
                             AVCodecParameters& codec) {
  // FFmpeg takes 24 bits in 32 for an old editor's floating-point format. The standard has them
  // as integers over a zero byte; other layouts exist, and nothing in the header tells them apart.
  if (codec.codec_id == AV_CODEC_ID_PCM_F24LE) {
    if (IsBigEndian(file) || std::ranges::any_of(data | std::views::stride(4), std::identity())) {
      return Error(kUnsupportedAudio,
                   "the WAV file keeps 24-bit samples in 32 bits, but not in the upper three "
                   "bytes; save it as plain 16-, 24- or 32-bit PCM");
    }
    codec.codec_id = AV_CODEC_ID_PCM_S32LE;
  }
  if (IsBigEndian(file)) {
    for (const auto& [little, big] : kBigEndianTwins) {
      if (codec.codec_id == little) codec.codec_id = big;
    }
  }
  return absl::OkStatus();
}

}  // namespace earmark
