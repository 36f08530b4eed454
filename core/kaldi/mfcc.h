// The features of Kaldi's speaker recipes, which an imported model was trained on: MFCCs, deltas,
// a sliding mean, and the frames that its energy VAD keeps.
//
// Legend: T frames, K bins, B bands, D features.
#pragma once

#include <span>

#include "core/kaldi/settings.h"
#include "core/math/matrix.h"

namespace earmark::kaldi {

// Immutable.
class FeatureMaker {
 public:
  // The settings are valid.
  explicit FeatureMaker(Settings settings);

  // [voiced frames x D], of at least a frame of samples at the settings' rate.
  [[nodiscard]] Matrix Features(std::span<const float> samples) const;

  [[nodiscard]] const Settings& settings() const { return settings_; }

 private:
  [[nodiscard]] Matrix Cepstra(std::span<const float> samples) const;

  Settings settings_;
  Eigen::ArrayXf window_;
  Matrix filters_;  // [K x B], from bin 1 up.
  Matrix cosines_;  // [B x cepstra], liftered.
};

}  // namespace earmark::kaldi
