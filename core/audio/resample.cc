#include "core/audio/resample.h"

#include <cstdint>
#include <ranges>
#include <span>
#include <vector>

#include "core/audio/ffmpeg.h"

namespace earmark {
namespace {

// The filter falls by 60 dB between 0.475 and 0.525 of the lower rate. What it lets alias lands
// above 0.475, where nothing is measured, so it needs half the taps of one that ends at 0.5.
constexpr double kCutoffOfNyquist = 1;
constexpr int kTapsAtLowerRate = 80;
constexpr double kKaiserBeta = 6;

// libswresample copies what it is given, so it is given what fits in the cache.
constexpr int kBlockSamples = 16'384;

ffmpeg::Owned<SwrContext> MakeResampler(int from_hz, int to_hz) {
  ffmpeg::Silence();
  AVChannelLayout mono{};
  av_channel_layout_default(&mono, 1);
  SwrContext* context = nullptr;
  swr_alloc_set_opts2(&context, &mono, AV_SAMPLE_FMT_FLTP, to_hz, &mono, AV_SAMPLE_FMT_FLTP,
                      from_hz, 0, nullptr);
  auto resampler = ffmpeg::Own(context);
  av_opt_set_double(context, "cutoff", kCutoffOfNyquist, 0);
  av_opt_set_int(context, "filter_size", kTapsAtLowerRate, 0);
  av_opt_set_double(context, "kaiser_beta", kKaiserBeta, 0);
  ffmpeg::Allocated(swr_init(context));
  return resampler;
}

}  // namespace

Audio Resample(const Audio& audio, int sample_rate_hz) {
  if (audio.sample_rate_hz == sample_rate_hz) return audio;
  const auto resampler = MakeResampler(audio.sample_rate_hz, sample_rate_hz);
  Audio result{.sample_rate_hz = sample_rate_hz};
  result.samples.resize(
      av_rescale(std::ssize(audio.samples), sample_rate_hz, audio.sample_rate_hz));

  std::span<float> room = result.samples;
  const auto convert = [&](std::span<const float> block) {
    const auto* in = reinterpret_cast<const std::uint8_t*>(block.data());
    auto* out = reinterpret_cast<std::uint8_t*>(room.data());
    room = room.subspan(
        ffmpeg::Allocated(swr_convert(resampler.get(), &out, static_cast<int>(room.size()), &in,
                                      static_cast<int>(block.size()))));
  };
  for (const auto block : audio.samples | std::views::chunk(kBlockSamples)) convert(block);
  // Flushed with silence, as the library's own flush loses input that is shorter than the filter.
  const std::vector<float> silence(kTapsAtLowerRate);
  while (!room.empty()) convert(silence);
  return result;
}

}  // namespace earmark
