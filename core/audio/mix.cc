#include "core/audio/mix.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <ranges>
#include <span>
#include <vector>

namespace earmark {
namespace {

// A frame is five blocks of 5 ms and a hop is two, so each sample is squared only once.
constexpr int kBlocksPerSecond = 200;
constexpr int kBlocksPerFrame = 5;
constexpr int kBlocksPerHop = 2;
constexpr double kLoudQuantile = 0.95;
constexpr double kSpeechRange = 1e-3;  // 30 dB.

// Single precision, which is enough for a block but not for a recording.
float BlockEnergy(std::span<const float> block) {
  const float* samples = block.data();
  const std::size_t count = block.size();
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t i = 0; i < count; ++i) sum += samples[i] * samples[i];
  return sum;
}

double MeanPower(std::span<const float> samples) {
  constexpr int kBlockSamples = 1024;
  double energy = 0;
  for (const auto block : samples | std::views::chunk(kBlockSamples)) energy += BlockEnergy(block);
  return samples.empty() ? 0 : energy / static_cast<double>(samples.size());
}

std::vector<float> FramePowers(const Audio& audio) {
  const std::size_t block_samples = audio.sample_rate_hz / kBlocksPerSecond;
  std::vector<float> blocks(audio.samples.size() / block_samples);
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    blocks[i] = BlockEnergy(std::span(audio.samples).subspan(i * block_samples, block_samples));
  }
  std::vector<float> powers;
  powers.reserve(blocks.size() / kBlocksPerHop);
  for (const auto frame :
       blocks | std::views::slide(kBlocksPerFrame) | std::views::stride(kBlocksPerHop)) {
    powers.push_back(std::reduce(frame.begin(), frame.end()) /
                     static_cast<float>(kBlocksPerFrame * block_samples));
  }
  return powers;
}

// `count` samples of `noise` from `offset` on, starting over whenever it ends.
std::vector<float> Loop(std::span<const float> noise, std::size_t offset, std::size_t count) {
  std::vector<float> looped;
  looped.reserve(count);
  for (auto rest = noise.subspan(offset); looped.size() < count; rest = noise) {
    looped.append_range(rest.first(std::min(rest.size(), count - looped.size())));
  }
  return looped;
}

}  // namespace

double SpeechPower(const Audio& audio) {
  std::vector<float> powers = FramePowers(audio);
  if (powers.empty()) return MeanPower(audio.samples);
  const auto loud =
      powers.begin() + std::lround(kLoudQuantile * static_cast<double>(powers.size() - 1));
  std::ranges::nth_element(powers, loud);
  std::erase_if(powers, [floor = *loud * kSpeechRange](float power) { return power < floor; });
  return std::reduce(powers.begin(), powers.end(), 0.0) / static_cast<double>(powers.size());
}

Audio MixNoise(const Audio& speech, const Audio& noise, double snr_db, Random& random) {
  if (noise.samples.empty()) return speech;
  const std::size_t count = speech.samples.size();
  Audio mixed{.samples = Loop(noise.samples, random.Below(noise.samples.size()), count),
              .sample_rate_hz = speech.sample_rate_hz};
  const double noise_power = MeanPower(mixed.samples);
  if (noise_power == 0) return speech;

  const auto gain =
      static_cast<float>(std::sqrt(SpeechPower(speech) / noise_power) * std::pow(10, -snr_db / 20));
  const float* clean = speech.samples.data();
  float* out = mixed.samples.data();
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) out[i] = clean[i] + (gain * out[i]);
  return mixed;
}

}  // namespace earmark
