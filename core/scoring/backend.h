// Two-covariance scoring, after Brümmer and de Villiers, "The speaker partitioning problem" (2010),
// of vectors that are whitened and scaled to unit length. It works at any dimension.
//
// Legend: R the vectors' dimension.
#pragma once

#include <span>

#include "core/base/status.h"
#include "core/math/matrix.h"

namespace earmark {

// A voice made ready for scoring, so that a trial is one dot product.
struct Projection {
  Vector coordinates;  // [R]
  float bias = 0;
};

// The model's log-likelihood ratio of one speaker against two, before calibration.
[[nodiscard]] inline float RawScore(const Projection& a, const Projection& b) {
  return a.coordinates.dot(b.coordinates) + (a.bias + b.bias);
}

struct Backend {
  Vector mean;      // [R]
  Matrix whitener;  // [R x R]
  Vector centre;    // [R] The mean of the unit vectors.
  Matrix basis;     // [R x R] Makes the within-speaker covariance I, and the other diagonal.
  Vector between;   // [R] That diagonal.

  // Whitened, and of length 1.
  [[nodiscard]] Vector Normalize(const Vector& raw) const;

  // Takes a normalised vector, or a weighted sum of several of one voice.
  [[nodiscard]] Projection Project(const Vector& normalized) const;
};

struct BackendOptions {
  // A few hundred speakers are too few to fill covariances of this size.
  double total_shrinkage = 0.9;
  double within_shrinkage = 0.3;
  double between_shrinkage = 0.1;
};

// `vectors` has a row for each of `speakers`, which are numbered from 0, and of `weights`.
absl::StatusOr<Backend> TrainBackend(const Matrix& vectors, std::span<const int> speakers,
                                     const Vector& weights, const BackendOptions& options = {});

}  // namespace earmark
