#include "core/features/mel.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "core/features/tones.h"
#include "core/math/fourier.h"
#include "core/math/kernels.h"
#include "core/math/simd.h"

namespace earmark {
namespace {

constexpr float kPreemphasis = 0.97F;
constexpr float kLowestHz = 60;
constexpr float kHighestShareOfRate = 0.475F;
constexpr float kTwoPi = 2 * std::numbers::pi_v<float>;

// Eigen sums a long run of floats in an order that depends on its address, so results would vary.
float MeanOf(const Eigen::Map<const Eigen::ArrayXf>& sound) {
  constexpr int kChunk = 32;
  double sum = sound.tail(sound.size() % kChunk).cast<double>().sum();
  for (Index i = 0; i + kChunk <= sound.size(); i += kChunk) sum += sound.segment<kChunk>(i).sum();
  return static_cast<float>(sum / static_cast<double>(sound.size()));
}

}  // namespace

MelAnalyzer::MelAnalyzer(int sample_rate_hz, int bands, float warp_hz, Tones tones)
    : hop_(sample_rate_hz / kFramesPerSecond),
      warp_hz_(warp_hz),
      tones_(tones),
      centres_hz_(bands) {
  const auto to_mel = [&](float hz) { return std::log1p(hz / warp_hz); };
  const Index length = hop_ * 5 / 2;
  window_ = 0.54F - 0.46F * Eigen::ArrayXf::LinSpaced(length, 0, kTwoPi).cos();

  const auto rate = static_cast<float>(sample_rate_hz);
  const auto bins = static_cast<Index>(std::bit_ceil<std::size_t>(length) / 2);
  const Eigen::ArrayXf bin_mels =
      (Eigen::ArrayXf::LinSpaced(bins + 1, 0, rate / 2).tail(bins)).unaryExpr(to_mel);
  const Eigen::ArrayXf edges =
      Eigen::ArrayXf::LinSpaced(bands + 2, to_mel(kLowestHz), to_mel(kHighestShareOfRate * rate));
  filters_.resize(bins, bands);
  for (int band = 0; band < bands; ++band) {
    filters_.col(band) = (1 - (bin_mels - edges[band + 1]).abs() / (edges[1] - edges[0])).max(0);
    centres_hz_[band] = warp_hz * std::expm1(edges[band + 1]);
  }
  for (Index band = 0; band < bands; band += kMaxLanes) {
    const Index count = std::min(kMaxLanes, bands - band);
    const Index bin = (bin_mels <= edges[band]).count();
    blocks_.emplace_back(band, count, bin, (bin_mels < edges[band + count + 1]).count() - bin);
  }
  const Eigen::ArrayXf cosines = (kTwoPi / rate * centres_hz_.array()).cos();
  deemphasis_ = (1 + kPreemphasis * kPreemphasis - 2 * kPreemphasis * cosines).inverse();
}

Matrix MelAnalyzer::Analyze(std::span<const float> samples) const {
  return Measure(samples, 0).power;
}

FineSpectra MelAnalyzer::AnalyzeFinely(std::span<const float> samples) const {
  return Measure(samples, FineSpectra::kLowBins);
}

FineSpectra MelAnalyzer::Measure(std::span<const float> samples, Index low_bins) const {
  const Eigen::Map<const Eigen::ArrayXf> sound(samples.data(), std::ssize(samples));
  const Index length = window_.size();
  // Pre-emphasis needs the sample before each frame.
  const Index frames = sound.size() > length ? 1 + (sound.size() - 1 - length) / hop_ : 0;
  FineSpectra result{.power = Matrix(frames, filters_.cols()),
                     .low_bins = Matrix(frames, low_bins)};
  if (frames == 0) return result;

  const float offset = (1 - kPreemphasis) * MeanOf(sound);
  const auto windowed = [&](Index frame) {
    const Index start = std::min(frame, frames - 1) * hop_;
    return window_.array() * (sound.segment(start + 1, length) -
                              kPreemphasis * sound.segment(start, length) - offset);
  };

  // A block of spectra stays in cache until the filters have read it.
  constexpr Index kBlock = 48;
  const Index size = 2 * filters_.rows();
  const float bin_hz = static_cast<float>(sample_rate_hz()) / static_cast<float>(size);
  Fourier fourier(size, Fourier::Direction::kForward);
  Eigen::VectorXcf pair = Eigen::VectorXcf::Zero(size);
  Eigen::VectorXcf transform(size);
  Eigen::ArrayXf even(length);
  Eigen::ArrayXf odd(length);
  Matrix spectra(kBlock, filters_.rows());
  for (Index first = 0; first < frames; first += kBlock) {
    const Index count = std::min(kBlock, frames - first);
    // One complex transform serves two real frames.
    for (Index i = 0; i < count; i += 2) {
      even = windowed(first + i);
      odd = windowed(first + i + 1);
      Interleave({even.data(), static_cast<std::size_t>(length)}, odd.data(), pair.data());
      fourier.Transform(pair, transform);
      SplitPower({transform.data(), static_cast<std::size_t>(size)}, &spectra(i, 0),
                 &spectra(i + 1, 0));
    }
    result.low_bins.middleRows(first, count) = spectra.topLeftCorner(count, low_bins);
    if (tones_ == Tones::kRemoved) RemoveTones(spectra.topRows(count), bin_hz);
    for (const auto [band, bands, bin, bins] : blocks_) {
      Multiply(spectra.block(0, bin, count, bins), filters_.block(bin, band, bins, bands),
               result.power.block(first, band, count, bands));
    }
  }
  return result;
}

float MelAnalyzer::BandwidthHz(const Matrix& power, float residue) const {
  const RowVector density = ColumnMeans(power).cwiseQuotient(ColumnMeans(filters_));
  Index band = density.size() - 1;
  const float least = residue * density.maxCoeff();
  while (band > 0 && density[band] < least) --band;
  return centres_hz_[band];
}

}  // namespace earmark
