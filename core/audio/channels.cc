#include "core/audio/channels.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>
#include <utility>

#include "core/audio/decode.h"

namespace earmark {
namespace {

constexpr int kWindowsPerSecond = 20;
constexpr std::size_t kClickWindows = 2;

// Ratios of amplitudes.
constexpr double kAsLoud = 0.5;       // -6 dB: as good a channel as the loudest.
constexpr double kBackground = 0.3;   // -10 dB: a steady sound this far down is hiss or hum.
constexpr double kPause = 0.05;       // -26 dB under a channel's own peak.
constexpr double kInaudible = 0.003;  // -50 dB.
constexpr double kSteadyRange = 2;    // 6 dB from the floor to the peak.

constexpr double kSameSoundCorrelation = 0.85;

struct Loudness {
  explicit Loudness(std::vector<double> windows) : envelope(std::move(windows)) {
    std::vector<double> sorted = envelope;
    std::ranges::sort(sorted, std::greater());
    peak = sorted[std::min(kClickWindows, sorted.size() / 2)];
    floor = sorted[sorted.size() * 9 / 10];
  }

  [[nodiscard]] bool IsSilentBeside(const Loudness& other) const {
    const bool steady = peak <= kSteadyRange * floor;
    return peak <= (steady ? kBackground : kInaudible) * other.peak;
  }

  std::vector<double> envelope;
  double peak;   // Clicks aside.
  double floor;  // The tenth percentile.
};

// Pauses that both share are left out: they would make any two voices look alike.
double Correlation(const Loudness& first, const Loudness& second) {
  double count = 0;
  double x = 0, y = 0, xx = 0, yy = 0, xy = 0;  // NOLINT(readability-isolate-declaration)
  for (auto [a, b] : std::views::zip(first.envelope, second.envelope)) {
    const double u = a / first.peak;
    const double v = b / second.peak;
    if (std::max(u, v) < kPause) continue;
    count += 1;
    x += u;
    y += v;
    xx += u * u;
    yy += v * v;
    xy += u * v;
  }
  // A little shared variance, so that two steady sounds correlate instead of giving 0 / 0.
  const double shared = count * 0.001;
  return (xy - (x * y / count) + shared) /
         std::sqrt((xx - (x * x / count) + shared) * (yy - (y * y / count) + shared));
}

}  // namespace

double ChannelPicker::Meter::Deviation() const {
  const double mean = sum / static_cast<double>(count);
  return std::sqrt(std::abs((sum_of_squares / static_cast<double>(count)) - (mean * mean)));
}

ChannelPicker::ChannelPicker(int channels, int sample_rate_hz)
    : window_samples_(std::max(1, sample_rate_hz / kWindowsPerSecond)), meters_(channels) {}

void ChannelPicker::Add(int channel, std::span<const float> samples) {
  Meter& meter = meters_[channel];
  while (!samples.empty()) {
    const std::size_t count = std::min(samples.size(), window_samples_ - meter.count);
    const float* values = samples.data();
    double sum = 0;
    double sum_of_squares = 0;
#pragma omp simd reduction(+ : sum, sum_of_squares)
    for (std::size_t i = 0; i < count; ++i) {
      const double value = values[i];
      sum += value;
      sum_of_squares += value * value;
    }
    samples = samples.subspan(count);
    meter.count += count;
    meter.sum += sum;
    meter.sum_of_squares += sum_of_squares;
    if (meter.count == window_samples_) {
      meter.envelope.push_back(meter.Deviation());
      meter = {.envelope = std::move(meter.envelope)};
    }
  }
}

absl::StatusOr<int> ChannelPicker::Pick(bool unfinished) const {
  std::vector<Loudness> channels;
  for (const auto& [index, meter] : std::views::enumerate(meters_)) {
    std::vector<double> envelope = meter.envelope;
    if (envelope.empty()) envelope.push_back(meter.Deviation());
    // Samples that are not finite are passed on, so that whoever judges the audio sees them.
    if (!std::ranges::all_of(envelope, [](double level) { return std::isfinite(level); })) {
      return static_cast<int>(index);
    }
    channels.emplace_back(std::move(envelope));
  }

  const double loudest = std::ranges::max_element(channels, {}, &Loudness::peak)->peak;
  const auto picked = std::ranges::find_if(
      channels, [&](const Loudness& channel) { return channel.peak >= kAsLoud * loudest; });
  const auto picked_index = static_cast<int>(picked - channels.begin());
  for (const auto& [index, other] : std::views::enumerate(channels)) {
    if (index == picked_index) continue;
    if (other.IsSilentBeside(*picked) ? !unfinished
                                      : Correlation(*picked, other) >= kSameSoundCorrelation) {
      continue;
    }
    return Error(kChannelsDiffer,
                 "channels {} and {} carry different sounds, as the two sides of a call do; "
                 "name the channel to use, from 1 to {}",
                 picked_index + 1, index + 1, channels.size());
  }
  return picked_index;
}

}  // namespace earmark
