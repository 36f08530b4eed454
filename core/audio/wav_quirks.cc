#include "core/audio/wav_quirks.h"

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
// at or just under 2 or 4 GiB.
bool IsPlaceholder(std::uint64_t size) {
  constexpr std::uint64_t kTwoGib = std::uint64_t{1} << 31;
  constexpr std::uint64_t kMargin = 1 << 17;
  return size == 0 || (size + kMargin) % kTwoGib <= kMargin + 64;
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

}  // namespace

bool IsWav(std::string_view file) {
  return file.size() > kFormTypeOffset && file.substr(kFormTypeOffset).starts_with("WAVE");
}

absl::StatusOr<std::string_view> WavData(std::string_view file, std::size_t offset) {
  const bool wide = !file.starts_with("RIF");  // RF64 or BW64.
  if (offset > file.size() || offset < kRf64DataSizeOffset + sizeof(std::uint64_t)) {
    return Error(kDamagedAudio, "the WAV file is cut off before its samples");
  }
  const std::uint64_t size = wide ? IntegerAt<std::uint64_t>(file, kRf64DataSizeOffset)
                                  : IntegerAt<std::uint32_t>(file, offset - sizeof(std::uint32_t));
  const std::string_view rest = file.substr(offset);
  if (IsPlaceholder(size)) return rest;
  // Some writers count the header in, which is never a hundredth of a recording.
  if (rest.size() < size - (size / 100)) {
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
