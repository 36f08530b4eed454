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

// The log gain is a few random cosines along a mel-like axis; a cosine sum gives the taps.
Audio Colour(const Audio& audio, double depth_db, Random& random) {
  constexpr int kRipples = 6;
  constexpr Index kHalf = 64;
  constexpr float kPi = std::numbers::pi_v<float>;
  const Eigen::ArrayXf frequency = Eigen::ArrayXf::LinSpaced(kHalf, 0.5F, kHalf - 0.5F) / kHalf;
  const Eigen::ArrayXf axis = (10 * frequency).log1p() / std::log1p(10.F);
  Eigen::ArrayXf gain_db = Eigen::ArrayXf::Zero(kHalf);
  for (int ripple = 1; ripple <= kRipples; ++ripple) {
    const auto height = static_cast<float>(depth_db * random.Normal() / ripple);
    gain_db += height * (kPi * static_cast<float>(ripple) * axis).cos();
  }
  const Eigen::ArrayXf gain = (gain_db * (std::numbers::ln10_v<float> / 20)).exp();
  std::array<float, 2 * kHalf - 1> response{};
  for (Index lag = 0; lag < kHalf; ++lag) {
    response.at(kHalf - 1 - lag) = response.at(kHalf - 1 + lag) =
        (gain * (kPi * static_cast<float>(lag) * frequency).cos()).mean();
  }
  return Convolve(audio, response);
}

Audio RandomExcerpt(const Audio& audio, double seconds, Random& random) {
  const auto length =
      std::min(audio.samples.size(), static_cast<std::size_t>(seconds * audio.sample_rate_hz));
  const float* first = audio.samples.data() + random.Below(audio.samples.size() - length + 1);
  return {.samples = {first, first + length}, .sample_rate_hz = audio.sample_rate_hz};
}

}  // namespace earmark
