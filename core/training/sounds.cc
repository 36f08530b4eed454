#include "core/training/sounds.h"

#include <cmath>

#include "core/audio/mix.h"
#include "core/training/augment.h"

namespace earmark {

// Much of a typical noise's power is rumble, which masks nothing. With that gone, the same SNR
// stands for a noise that lies right on top of the voice.
Audio Vary(const Audio& noise, Random& random) {
  constexpr double kColourDb = 6;
  Audio coloured = Colour(noise, kColourDb, random);
  if (random.Chance(0.5)) return coloured;
  const double low_hz = random.Uniform(100, 400);
  return BandPass(coloured, low_hz, noise.sample_rate_hz / 2.0);
}

Audio Noise::AddTo(const Audio& speech, double snr_db, Random& random) const {
  const Audio& recording = random.Pick(recordings);
  if (!varied) return MixNoise(speech, recording, snr_db, random);
  const Audio excerpt = RandomExcerpt(recording, speech.seconds(), random);
  return MixNoise(speech, Vary(excerpt, random), snr_db, random);
}

Audio Sounds::ThroughChannel(const Audio& speech, Random& random) const {
  constexpr double kDeviceChance = 0.25;
  constexpr double kBandLimitChance = 0.25;
  constexpr double kColourDb = 5;
  Audio heard = Colour(speech, kColourDb, random);
  if (!rooms.empty()) {
    const double reverb_db = random.Uniform(-6, 25);
    heard = Convolve(heard, WithReverbLevel(random.Pick(rooms), reverb_db));
  }
  if (!devices.empty() && random.Chance(kDeviceChance)) {
    heard = Convolve(heard, random.Pick(devices).samples);
  }
  const double snr_db = random.Uniform(22, 45);
  const bool limited = random.Chance(kBandLimitChance);
  const double low_hz = random.Uniform(0, 350);
  const double high_hz = random.Uniform(0.35, 0.48) * speech.sample_rate_hz;
  heard = MixNoise(heard, random.Pick(random.Pick(noises).recordings), snr_db, random);
  return limited ? BandPass(heard, low_hz, high_hz) : heard;
}

Audio Babble(const Corpus& corpus, int voices, Random& random) {
  const int rate = corpus.cuts.front().sample_rate_hz;
  Audio babble{.samples = std::vector<float>(60UZ * rate), .sample_rate_hz = rate};
  for (int voice = 0; voice < voices; ++voice) {
    const std::size_t start = random.Below(babble.samples.size());
    for (std::size_t done = 0; done < babble.samples.size();) {
      const Audio talk = random.Pick(corpus.cuts).Play();
      const auto gain = static_cast<float>(1 / std::sqrt(SpeechPower(talk)));
      for (const float sample : talk.samples) {
        babble.samples[(start + done++) % babble.samples.size()] += gain * sample;
      }
    }
  }
  return babble;
}

}  // namespace earmark
