// The i-vector model of Dehak et al., "Front-end factor analysis for speaker verification" (2011):
// a recording shifts the mean of Gaussian c by T_c w, in units of that Gaussian's deviations, and
// w has a standard normal prior.
//
// Legend: C Gaussians, D features, R the i-vector's dimension.
#pragma once

#include "core/gmm/gmm.h"
#include "core/math/byte_matrix.h"

namespace earmark {

// All that the model needs of a recording.
struct CentredStatistics {
  Vector counts;   // [C]      N_c = Σ_t γ_tc
  Matrix offsets;  // [C x D]  F_c = Σ_t γ_tc (x_t - m_c) / σ_c
};

// `features` is [frames x D].
[[nodiscard]] CentredStatistics CollectCentred(const Gmm& ubm, MatrixView features);

// The T-matrix, laid out for extraction. Immutable.
class TotalVariability {
 public:
  // `loadings` is T [CD x R].
  TotalVariability(ByteMatrix loadings, Index components);

  // The posterior mean w = (I + Σ_c N_c T_cᵀT_c)⁻¹ TᵀF.
  [[nodiscard]] Vector Extract(const CentredStatistics& statistics) const;

  [[nodiscard]] const ByteMatrix& loadings() const { return loadings_; }
  [[nodiscard]] Index rank() const { return loadings_.cols(); }

 private:
  ByteMatrix loadings_;  // [CD x R]
  ByteMatrix grams_;     // [C x R(R + 1)/2]: each T_cᵀT_c, packed.
};

// TᵀT for one Gaussian's [D x R] block of T, packed.
[[nodiscard]] Vector PackedGram(MatrixView block);

// I + the matrix whose packed form is Σ_c N_c T_cᵀT_c.
[[nodiscard]] Matrix PosteriorPrecision(VectorView packed_evidence, Index rank);

}  // namespace earmark
