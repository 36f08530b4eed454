#include "core/training/synthetic.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/math/matrix.h"
#include "core/training/augment.h"

namespace earmark {
namespace {

using Samples = Eigen::ArrayXf;

constexpr float kTwoPi = 2 * std::numbers::pi_v<float>;

float Between(Random& random, double low, double high) {
  return static_cast<float>(low * std::pow(high / low, random.Uniform(0, 1)));
}

// What all the notes of one part have in common.
struct Instrument {
  int harmonics;  // With none, it plays bursts of noise.
  float rolloff;
  float attack_seconds;
  float decay_seconds;
  float vibrato_depth;
  float vibrato_hz;
  float glide_per_second;

  static Instrument Draw(Random& random) {
    const bool siren = random.Chance(0.15);
    return {.harmonics = random.Chance(0.2) ? 0 : static_cast<int>(Between(random, 1, 30)),
            .rolloff = Between(random, 0.5, 2.5),
            .attack_seconds = Between(random, 0.002, 0.1),
            .decay_seconds = Between(random, 0.08, 10),
            .vibrato_depth = siren ? Between(random, 0.1, 0.4) : Between(random, 0.0005, 0.02),
            .vibrato_hz = siren ? Between(random, 0.2, 5) : Between(random, 4, 7),
            .glide_per_second = random.Chance(0.1) ? Between(random, 0.1, 2) : 0};
  }

  [[nodiscard]] Samples Play(float pitch_hz, Index length, float rate, Random& random) const {
    const Samples time = Samples::LinSpaced(length, 0, static_cast<float>(length) / rate);
    const Samples envelope =
        (time.min(time.reverse()) / attack_seconds).min(1) * (-time / decay_seconds).exp();
    if (harmonics == 0) {
      return envelope * Samples::NullaryExpr(length, [&] { return random.Uniform(-1, 1); });
    }
    const float vibrato = kTwoPi * vibrato_hz;
    const Samples cycles = pitch_hz * (time + glide_per_second / 2 * time.square() +
                                       vibrato_depth / vibrato * (vibrato * time).sin());
    const Samples phase = kTwoPi * (cycles - cycles.floor());
    Samples note = Samples::Zero(length);
    for (int harmonic = 1; harmonic <= harmonics; ++harmonic) {
      const auto order = static_cast<float>(harmonic);
      if (harmonic > 1 && order * pitch_hz > rate / 2) break;
      note += std::pow(order, -rolloff) * (order * phase).sin();
    }
    return envelope * note;
  }
};

// By the ratio of two quadratics in the delay.
void Filter(std::array<float, 3> above, std::array<float, 3> below, std::span<float> samples) {
  float next = 0;
  float after = 0;
  for (float& sample : samples) {
    const float in = sample;
    sample = ((above[0] * in) + next) / below[0];
    next = (above[1] * in) - (below[1] * sample) + after;
    after = (above[2] * in) - (below[2] * sample);
  }
}

}  // namespace

Audio SyntheticSound(double seconds, int sample_rate_hz, Random& random) {
  const auto rate = static_cast<float>(sample_rate_hz);
  Audio sound{.samples = std::vector<float>(static_cast<std::size_t>(seconds * sample_rate_hz)),
              .sample_rate_hz = sample_rate_hz};
  auto mix = Samples::Map(sound.samples.data(), std::ssize(sound.samples));
  for (std::size_t parts = 1 + random.Below(4); parts > 0; --parts) {
    const Instrument instrument = Instrument::Draw(random);
    const float key_hz = Between(random, 70, 1200);
    const float beat = rate * Between(random, 0.08, 2);
    const float legato = Between(random, 0.4, 2);
    for (Index start = 0; start < mix.size();
         start += static_cast<Index>(beat * Between(random, 0.7, 1.4))) {
      const Index length = std::min(static_cast<Index>(beat * legato), mix.size() - start);
      const float pitch_hz = key_hz * std::exp2(static_cast<float>(random.Below(15)) / 12);
      const float loudness = Between(random, 0.3, 1);
      mix.segment(start, length) += loudness * instrument.Play(pitch_hz, length, rate, random);
    }
  }
  return Colour(sound, 8, random);
}

Audio Drone(double seconds, int sample_rate_hz, Random& random) {
  const auto rate = static_cast<float>(sample_rate_hz);
  Audio hiss{.sample_rate_hz = sample_rate_hz};
  const float memory = std::exp(-kTwoPi * Between(random, 150, 6000) / rate);
  for (float sample = 0; hiss.seconds() < seconds;) {
    sample = memory * sample + static_cast<float>(random.Normal());
    hiss.samples.push_back(sample);
  }
  Audio drone = Colour(hiss, 8, random);
  auto mix = Samples::Map(drone.samples.data(), std::ssize(drone.samples));
  const float level = std::sqrt(mix.square().mean());
  const float rotor_hz = Between(random, 50, 700);
  for (std::size_t tones = random.Below(7); tones > 0; --tones) {
    const float tone_hz = random.Chance(0.6) ? rotor_hz * static_cast<float>(1 + random.Below(5))
                                             : Between(random, 100, 0.45 * rate);
    const auto phase = Eigen::ArrayXd::LinSpaced(mix.size(), 0, kTwoPi * tone_hz * drone.seconds());
    mix += level * Between(random, 0.05, 1.5) * phase.sin().cast<float>();
  }
  return drone;
}

Audio SyntheticDevice(int sample_rate_hz, Random& random) {
  const auto rate = static_cast<float>(sample_rate_hz);
  Audio device{.samples = std::vector<float>(sample_rate_hz / 16),
               .sample_rate_hz = sample_rate_hz};
  device.samples[0] = 1;
  const float memory = std::exp(-kTwoPi * Between(random, 40, 900) / rate);
  for (std::size_t order = 1 + random.Below(3); order > 0; --order)
    Filter({1, -1, 0}, {1, -memory, 0}, device.samples);
  const double depth_db = random.Uniform(2, 5);
  for (std::size_t resonances = 2 + random.Below(22); resonances > 0; --resonances) {
    // A peaking equaliser.
    const float angle = kTwoPi * Between(random, 150, 0.47 * rate) / rate;
    const float width = std::sin(angle) / (2 * Between(random, 0.7, 12));
    const auto gain = static_cast<float>(std::pow(10, depth_db * random.Normal() / 40));
    Filter({1 + (width * gain), -2 * std::cos(angle), 1 - (width * gain)},
           {1 + (width / gain), -2 * std::cos(angle), 1 - (width / gain)}, device.samples);
  }
  return device;
}

Audio SyntheticRoom(int sample_rate_hz, Random& random) {
  constexpr float kSixtyDb = 6.9F;
  const auto rate = static_cast<float>(sample_rate_hz);
  const auto length = static_cast<Index>(rate * Between(random, 0.15, 0.8));
  const auto first_echo = static_cast<Index>(rate * Between(random, 0.002, 0.015));
  Audio room{.samples = std::vector<float>(length), .sample_rate_hz = sample_rate_hz};
  auto response = Samples::Map(room.samples.data(), length);
  response = Samples::LinSpaced(length, 0, -kSixtyDb).exp() *
             Samples::NullaryExpr(length, [&] { return random.Uniform(-0.1, 0.1); });
  response.head(first_echo) = 0;
  response[0] = 1;
  return room;
}

}  // namespace earmark
