#include "core/training/sounds.h"

#include <cmath>

#include "core/audio/mix.h"
#include "core/training/augment.h"

namespace earmark {

Audio Noise::AddTo(const Audio& speech, double snr_db, Random& random) const {
  constexpr double kColourDb = 6;
  const Audio& recording = random.Pick(recordings);
  if (!varied) return MixNoise(speech, recording, snr_db, random);
  const Audio excerpt = RandomExcerpt(recording, speech.seconds(), random);
  return MixNoise(speech, Colour(excerpt, kColourDb, random), snr_db, random);
}

Audio Sounds::ThroughChannel(const Audio& speech, Random& random) const {
  constexpr double kDeviceChance = 0.25;
  constexpr double kColourDb = 5;
  Audio heard = Colour(speech, kColourDb, random);
  if (!rooms.empty()) {
    const double reverb_db = random.Uniform(3, 25);
    heard = Convolve(heard, WithReverbLevel(random.Pick(rooms), reverb_db));
  }
  if (!devices.empty() && random.Chance(kDeviceChance)) {
    heard = Convolve(heard, random.Pick(devices).samples);
  }
  const double snr_db = random.Uniform(22, 45);
  return MixNoise(heard, random.Pick(random.Pick(noises).recordings), snr_db, random);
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
