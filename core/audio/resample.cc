#include "core/audio/resample.h"

#include <array>
#include <cstddef>
#include <ranges>
#include <utility>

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

ffmpeg::Owned<SwrContext> MakeFilter(int from_hz, int to_hz) {
  ffmpeg::SetUp();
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
  Resampler resampler(audio.sample_rate_hz, sample_rate_hz, audio.seconds());
  resampler.Add(audio.samples);
  return std::move(resampler).Finish();
}

Resampler::Resampler(int from_hz, int to_hz, double expected_seconds)
    : from_hz_(from_hz), result_{.sample_rate_hz = to_hz} {
  // Convert asks for a little more room than it fills.
  constexpr double kSpareSeconds = 0.1;
  if (from_hz != to_hz) filter_ = MakeFilter(from_hz, to_hz);
  result_.samples.reserve(static_cast<std::size_t>((expected_seconds + kSpareSeconds) * to_hz));
}

void Resampler::Add(std::span<const float> samples) {
  added_ += std::ssize(samples);
  if (filter_ == nullptr) {
    result_.samples.append_range(samples);
    return;
  }
  for (const auto block : samples | std::views::chunk(kBlockSamples)) Convert(block);
}

Audio Resampler::Finish() && {
  const std::int64_t length = av_rescale(added_, result_.sample_rate_hz, from_hz_);
  // Flushed with silence, as the library's own flush loses input that is shorter than the filter.
  constexpr std::array<float, kTapsAtLowerRate> kSilence{};
  while (std::ssize(result_.samples) < length) Convert(kSilence);
  result_.samples.resize(length);
  return std::move(result_);
}

void Resampler::Convert(std::span<const float> samples) {
  const auto count = static_cast<int>(samples.size());
  const int room = ffmpeg::Allocated(swr_get_out_samples(filter_.get(), count));
  const std::size_t filled = result_.samples.size();
  result_.samples.resize(filled + room);
  const auto* in = reinterpret_cast<const std::uint8_t*>(samples.data());
  auto* out = reinterpret_cast<std::uint8_t*>(result_.samples.data() + filled);
  result_.samples.resize(filled +
                         ffmpeg::Allocated(swr_convert(filter_.get(), &out, room, &in, count)));
}

}  // namespace earmark
