#include "core/training/augment.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "core/audio/resample.h"
#include "core/math/fourier.h"

namespace earmark {
namespace {

Index PeakOf(std::span<const float> response) {
  return std::ranges::max_element(response, {}, [](float x) { return std::abs(x); }) -
         response.begin();
}

constexpr Index kGains = 128;
constexpr float kPi = std::numbers::pi_v<float>;

// Where Equalize's gains lie, as shares of half the sample rate.
Eigen::ArrayXf Frequencies() {
  return Eigen::ArrayXf::LinSpaced(kGains, 0.5F, kGains - 0.5F) / kGains;
}

// By a symmetric filter, whose taps are the gains' cosine series under a Hann window.
Audio Equalize(const Audio& audio, const Eigen::ArrayXf& gains) {
  const Eigen::ArrayXf angles = kPi * Frequencies();
  std::array<float, 2 * kGains - 1> response{};
  for (Index i = 0; i < kGains; ++i) {
    const auto lag = static_cast<float>(i);
    response.at(kGains - 1 - i) = response.at(kGains - 1 + i) =
        (gains * (lag * angles).cos()).mean() * (1 + std::cos(kPi * lag / kGains)) / 2;
  }
  return Convolve(audio, response);
}

}  // namespace

Audio ChangeSpeed(Audio audio, double speed) {
  // A rate in round hundreds keeps the resampler's table of filters small.
  const int rate = audio.sample_rate_hz;
  audio.sample_rate_hz = 100 * static_cast<int>(std::lround(speed * rate / 100));
  return Resample(audio, rate);
}

// Overlap-add. The response is real, so the real and imaginary parts each carry their own block.
Audio Convolve(const Audio& audio, std::span<const float> response) {
  const Index taps = std::ssize(response);
  const auto size =
      static_cast<Index>(std::max<std::size_t>(1024, 2 * std::bit_ceil(response.size())));
  const Index block = size - taps;
  Fourier forward(size, Fourier::Direction::kForward);
  Fourier inverse(size, Fourier::Direction::kInverse);
  Eigen::VectorXcf time = Eigen::VectorXcf::Zero(size);
  Eigen::VectorXcf gains(size);
  Eigen::VectorXcf spectrum(size);
  time.head(taps).real() = Vector::Map(response.data(), taps) / size;
  forward.Transform(time, gains);

  const Index length = std::ssize(audio.samples);
  Vector in = Vector::Zero(length + 2 * size);
  in.head(length) = Vector::Map(audio.samples.data(), length);
  Vector out = Vector::Zero(in.size());
  for (Index first = 0; first < length; first += 2 * block) {
    time.head(block).real() = in.segment(first, block);
    time.head(block).imag() = in.segment(first + block, block);
    time.tail(taps).setZero();
    forward.Transform(time, spectrum);
    spectrum.array() *= gains.array();
    inverse.Transform(spectrum, time);
    out.segment(first, size) += time.real();
    out.segment(first + block, size) += time.imag();
  }
  const float* aligned = out.data() + PeakOf(response);
  return {.samples = {aligned, aligned + length}, .sample_rate_hz = audio.sample_rate_hz};
}

std::vector<float> WithReverbLevel(const Audio& room, double reverb_db) {
  // The direct sound is replaced by a unit impulse; reflections start 2.5 ms after it.
  const Index gap = room.sample_rate_hz / 400;
  std::vector response(room.samples.begin() + PeakOf(room.samples), room.samples.end());
  auto taps = Vector::Map(response.data(), std::ssize(response));
  taps.head(std::min(gap, taps.size())).setZero();
  taps = taps.normalized() * static_cast<float>(std::pow(10, -reverb_db / 20));
  taps[0] = 1;
  return response;
}

// The log gain is a few random cosines along a mel-like axis.
Audio Colour(const Audio& audio, double depth_db, Random& random) {
  constexpr int kRipples = 6;
  const Eigen::ArrayXf axis = (10 * Frequencies()).log1p() / std::log1p(10.F);
  Eigen::ArrayXf gain_db = Eigen::ArrayXf::Zero(kGains);
  for (int ripple = 1; ripple <= kRipples; ++ripple) {
    const auto height = static_cast<float>(depth_db * random.Normal() / ripple);
    gain_db += height * (kPi * static_cast<float>(ripple) * axis).cos();
  }
  return Equalize(audio, (gain_db * (std::numbers::ln10_v<float> / 20)).exp());
}

Audio BandPass(const Audio& audio, double low_hz, double high_hz) {
  const Eigen::ArrayXd hz = Frequencies().cast<double>() * audio.sample_rate_hz / 2;
  return Equalize(audio, (hz >= low_hz && hz <= high_hz).cast<float>());
}

Audio RandomExcerpt(const Audio& audio, double seconds, Random& random) {
  const auto length =
      std::min(audio.samples.size(), static_cast<std::size_t>(seconds * audio.sample_rate_hz));
  const float* first = audio.samples.data() + random.Below(audio.samples.size() - length + 1);
  return {.samples = {first, first + length}, .sample_rate_hz = audio.sample_rate_hz};
}

}  // namespace earmark
