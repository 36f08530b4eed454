// A mixture of Gaussians with diagonal covariances.
//
// Legend: T frames, C Gaussians, D features, A of which align a frame.
#pragma once

#include <vector>

#include "core/gmm/posteriors.h"
#include "core/math/matrix.h"

namespace earmark {

// How frames are aligned to a UBM. Diagonal Gaussians take correlated features for independent
// evidence, and are too sure of themselves; softer posteriors give steadier i-vectors.
inline constexpr Alignment kUbmAlignment{.sharpness = 0.55F};

// Immutable.
class Gmm {
 public:
  // Weights [C] and variances [C x D] are positive; the weights are scaled to sum to 1. The
  // features listed in `aligned`, or else all, decide a frame's posteriors.
  Gmm(const Vector& weights, Matrix means, Matrix variances, std::vector<int> aligned = {});

  // `features` is [T x D].
  [[nodiscard]] Posteriors Align(MatrixView features, const Alignment& alignment = {}) const;

  // Aligns `features`, and sums them.
  [[nodiscard]] Statistics Collect(MatrixView features, Statistics::Order order,
                                   const Alignment& alignment = {}) const;

  [[nodiscard]] Index components() const { return means_.rows(); }
  [[nodiscard]] Index dimension() const { return means_.cols(); }
  [[nodiscard]] const Vector& weights() const { return weights_; }
  [[nodiscard]] const Matrix& means() const { return means_; }
  [[nodiscard]] const Matrix& variances() const { return variances_; }
  [[nodiscard]] const std::vector<int>& aligned() const { return aligned_; }

 private:
  Vector weights_;            // [C]
  Matrix means_;              // [C x D]
  Matrix variances_;          // [C x D]
  std::vector<int> aligned_;  // [A]
  // A Gaussian's log-likelihood is linear in (x, x², 1), so one product gives them all.
  Matrix coefficients_;  // [(2A + 1) x C]
};

}  // namespace earmark
