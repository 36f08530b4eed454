// Data-driven parallel model combination, after Bellot, Matrouf, Merlin and Bonastre, "Additive
// and convolutional noises compensation for speaker recognition" (2000): add the noise to the clean
// frames that a mixture was trained on, and see where each Gaussian's frames go.
//
// Legend: T frames, B bands, C Gaussians, D features.
#pragma once

#include <vector>

#include "core/features/cepstra.h"
#include "core/gmm/gmm.h"

namespace earmark {

// `power` [T x B] plus the frames of `noise`, taken in a circle from frame `first` on.
[[nodiscard]] Matrix AddNoise(const Matrix& power, const Matrix& noise, Index first = 0);

// Adapts a UBM to the noise of one recording. Immutable.
class UbmAdapter {
 public:
  // `voices` holds the clean mel power [T x B] of some speakers, each scaled to unit voice.
  UbmAdapter(Gmm ubm, CepstrumMaker cepstra, std::vector<Matrix> voices);

  // `noise` [T x B] comes from a recording that was scaled to unit voice.
  [[nodiscard]] Gmm Adapt(const Matrix& noise) const;

  [[nodiscard]] const Gmm& ubm() const { return ubm_; }
  [[nodiscard]] const CepstrumMaker& cepstra() const { return cepstra_; }
  [[nodiscard]] const std::vector<Matrix>& voices() const { return voices_; }

 private:
  // The weight, mean and variance of each Gaussian's frames, once `noise` is added to the voices.
  struct Moments {
    Vector counts;     // [C]
    Matrix means;      // [C x D]
    Matrix variances;  // [C x D]
  };
  [[nodiscard]] Moments MomentsIn(const Matrix& noise) const;

  Gmm ubm_;
  CepstrumMaker cepstra_;
  std::vector<Matrix> voices_;
  // Of every frame of each voice, found once in the clean and never changed.
  std::vector<Posteriors> posteriors_;
  Moments clean_;
};

}  // namespace earmark
