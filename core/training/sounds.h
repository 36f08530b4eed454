// The noises and channels that speech is put through.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/training/corpus.h"

namespace earmark {

// Another noise of the same kind: one with another colour.
[[nodiscard]] Audio Vary(const Audio& noise, Random& random);

// Recordings of one kind of noise.
struct Noise {
  std::string name;
  std::vector<Audio> recordings;
  // Whether to vary it anew each time, so that what is fitted serves other noises of its kind.
  bool varied = false;

  // `speech` with one of the recordings added.
  [[nodiscard]] Audio AddTo(const Audio& speech, double snr_db, Random& random) const;
};

// All at one sample rate.
struct Sounds {
  std::vector<Audio> rooms;
  std::vector<Audio> devices;
  std::vector<Noise> noises;

  // `speech` as if recorded elsewhere, though still in quiet.
  [[nodiscard]] Audio ThroughChannel(const Audio& speech, Random& random) const;
};

// A minute of so many of the corpus's speakers talking at once.
[[nodiscard]] Audio Babble(const Corpus& corpus, int voices, Random& random);

}  // namespace earmark
