// From sound to the statistics of an imported Kaldi extractor.
//
// Legend: C Gaussians, D features.
#pragma once

#include <optional>
#include <span>

#include "core/ivector/total_variability.h"
#include "core/kaldi/mfcc.h"

namespace earmark::kaldi {

// With full covariances.
struct Gaussians {
  Matrix means;      // [C x D]
  Matrix whiteners;  // [CD x D] For each, the triangle W with WᵀW its precision.

  // W_c (sum - count * mean_c).
  [[nodiscard]] Vector Whitened(Index component, VectorView sum, float count) const;
};

struct Ubm {
  // If the covariances are full, this only selects the Gaussians that are worth their cost.
  Gmm diagonal;
  std::optional<Gaussians> full;
};

// Immutable.
class FrontEnd {
 public:
  // Kaldi's extractor has means and covariances of its own, apart from the UBM that aligns.
  FrontEnd(const Settings& settings, Ubm ubm, Gaussians extractor);

  [[nodiscard]] CentredStatistics Collect(std::span<const float> samples) const;

  [[nodiscard]] const Settings& settings() const { return maker_.settings(); }
  [[nodiscard]] const Ubm& ubm() const { return ubm_; }
  [[nodiscard]] const Gaussians& extractor() const { return extractor_; }

 private:
  using Shares = std::vector<Posteriors::Share>;

  [[nodiscard]] Shares Align(VectorView frame,
                             std::span<const Posteriors::Share> by_diagonal) const;

  FeatureMaker maker_;
  Ubm ubm_;
  Gaussians extractor_;
  Vector log_scales_;  // [C] Of the full Gaussians: each one's weight and determinant.
};

}  // namespace earmark::kaldi
