// Resampling, mixing and writing.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numbers>
#include <utility>

#include "core/audio/decode.h"
#include "core/audio/mix.h"
#include "core/audio/resample.h"
#include "core/audio/wav.h"
#include "tests/support/status_matchers.h"
#include "tests/support/voices.h"

namespace earmark {
namespace {

using testing::FloatNear;
using testing::Pointwise;

Audio Tone(double hz, int rate, double seconds = 1) {
  Audio tone{.sample_rate_hz = rate};
  for (int i = 0; i < seconds * rate; ++i) {
    tone.samples.push_back(static_cast<float>(std::sin(2 * std::numbers::pi * hz * i / rate)));
  }
  return tone;
}

// Of a - b, leaving out `margin` samples at each end.
double PowerOfDifference(const Audio& a, const Audio& b, std::size_t margin = 0) {
  double energy = 0;
  for (std::size_t i = margin; i + margin < a.samples.size(); ++i) {
    energy += std::pow(a.samples[i] - b.samples.at(i), 2);
  }
  return energy / static_cast<double>(a.samples.size() - (2 * margin));
}

TEST(Resample, KeepsThePassBandInTimeAndRemovesWhatWouldAliasIntoIt) {
  constexpr std::size_t kMargin = 100;
  for (const auto& [from, to] : {std::pair{48'000, 16'000},
                                 {44'100, 16'000},
                                 {16'000, 8000},
                                 {8000, 16'000},
                                 {17'601, 16'000}}) {
    SCOPED_TRACE(testing::Message() << from << " to " << to);
    for (const double hz : {100.0, 0.475 * std::min(from, to)}) {
      const Audio resampled = Resample(Tone(hz, from), to);
      ASSERT_EQ(resampled.samples.size(), to);
      EXPECT_LT(PowerOfDifference(resampled, Tone(hz, to), kMargin), 1e-5) << hz;
    }
    if (from > to) {
      EXPECT_LT(PowerOfDifference(Resample(Tone(0.525 * to, from), to), Tone(0, to), kMargin),
                1e-6);
    }
  }
}

TEST(Resample, KeepsTheLengthOfAnyInput) {
  for (const std::size_t count : {0, 1, 10, 1000}) {
    const Audio level{.samples = std::vector<float>(3 * count, 1), .sample_rate_hz = 48'000};
    const Audio resampled = Resample(level, 16'000);
    EXPECT_THAT(resampled.samples,
                testing::AllOf(testing::SizeIs(count), testing::Each(testing::Gt(0.5))));
    EXPECT_EQ(Resample(level, 48'000).samples, level.samples);
  }
}

TEST(SpeechPower, IgnoresPauses) {
  Audio tone = Tone(1000, 16'000);
  EXPECT_NEAR(SpeechPower(tone), 0.5, 1e-4);
  tone.samples.resize(5 * tone.samples.size());
  EXPECT_NEAR(SpeechPower(tone), 0.5, 0.01);
  EXPECT_EQ(SpeechPower({.sample_rate_hz = 16'000}), 0);
}

TEST(MixNoise, ReachesTheSnrWithWhateverPartOfTheNoiseItUses) {
  const Audio speech = Speech(Voice::kJune, 2);
  Random random(1);
  for (const double noise_seconds : {0.7, 10.0}) {
    const Audio noise = Speech(Voice::kCarlo, noise_seconds);
    for (const double snr_db : {-5, 0, 20}) {
      const double added = PowerOfDifference(MixNoise(speech, noise, snr_db, random), speech);
      EXPECT_NEAR(10 * std::log10(SpeechPower(speech) / added), snr_db, 0.01);
    }
  }
}

TEST(MixNoise, DependsOnTheSeedAndAddsNothingForSilence) {
  const Audio speech = Speech(Voice::kJune, 1);
  const auto mix = [&](const Audio& noise, int seed) {
    Random random(seed);
    return MixNoise(speech, noise, 0, random).samples;
  };
  const Audio noise = Speech(Voice::kCarlo, 2);
  EXPECT_EQ(mix(noise, 1), mix(noise, 1));
  EXPECT_NE(mix(noise, 1), mix(noise, 2));
  EXPECT_EQ(mix(Tone(0, 16'000), 1), speech.samples);
}

TEST(EncodeWav, ScalesDownOnlyWhatWouldClip) {
  const auto round_trip = [](std::vector<float> samples) {
    const std::string file = EncodeWav({std::move(samples), 8000}).value();
    return Decode({.bytes = file}).value().samples;
  };
  EXPECT_THAT(round_trip({-1, 0.25, 0}), testing::ElementsAre(-1, 0.25, 0));
  EXPECT_THAT(round_trip({4, -2, 1}), Pointwise(FloatNear(1e-4), {1.0, -0.5, 0.25}));
  EXPECT_THAT(EncodeWav({{std::numeric_limits<float>::infinity()}, 8000}),
              MessageContains("not finite"));
}

TEST(EncodeWav, WritesTheLongestRecording) {
  const Audio audio{std::vector<float>(600UZ * 16'000, 0.25F), 16'000};
  const std::string file = EncodeWav(audio).value();
  EXPECT_TRUE(Decode({.bytes = file}).value().samples == audio.samples);
}

}  // namespace
}  // namespace earmark
