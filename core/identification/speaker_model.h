// One speaker's mixture, and its compensation for the noise and the microphone of a test, after
// Bellot, Matrouf, Merlin and Bonastre, "Additive and convolutional noises compensation for speaker
// recognition" (2000), section 2.
#pragma once

#include "core/gmm/gmm.h"
#include "core/identification/method.h"
#include "core/identification/recording.h"

namespace earmark {

// Immutable.
class SpeakerModel {
 public:
  explicit SpeakerModel(Spectra enrolment);

  // The log-likelihood of a frame of `test`, on average. Under one method, the scores of different
  // speakers can be compared. The test is in the enrolment's band.
  [[nodiscard]] double Score(const Spectra& test, IdentificationMethod method) const;

 private:
  // The mixture of the enrolment's frames once they have become `cepstra`.
  [[nodiscard]] Gmm Refit(const Matrix& cepstra) const;

  [[nodiscard]] double ScoreWithoutMeans(const Spectra& test) const;
  [[nodiscard]] double ScoreAcrossChannels(const Spectra& test) const;
  [[nodiscard]] double ScoreInBothNoises(const Spectra& test) const;

  Spectra enrolment_;
  Gmm gmm_;
  // Each frame's Gaussian, found once and never changed.
  Posteriors assignment_;
};

}  // namespace earmark
