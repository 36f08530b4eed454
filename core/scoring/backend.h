// Two-covariance scoring, after Brümmer and de Villiers, "The speaker partitioning problem" (2010),
// of vectors that are whitened and scaled to unit length. It works at any dimension.
//
// Legend: R the vectors' dimension, and L that of the space in which they are scored.
#pragma once

#include <span>

#include "core/base/sequence.h"
#include "core/base/status.h"
#include "core/math/matrix.h"

namespace earmark {

// A voice made ready for scoring, so that a trial is one dot product.
struct Projection {
  Vector coordinates;  // [L]
  float bias = 0;
};

// The model's log-likelihood ratio of one speaker against two, before calibration.
[[nodiscard]] inline float RawScore(const Projection& a, const Projection& b) {
  return a.coordinates.dot(b.coordinates) + (a.bias + b.bias);
}

struct Backend {
  Vector mean;      // [R]
  Matrix whitener;  // [L x R]
  Vector centre;    // [L] The mean of the unit vectors.
  Matrix basis;     // [L x L] Makes the within-speaker covariance I, and the other diagonal.
  Vector between;   // [L] That diagonal.
  // Whether a vector in the basis is scaled to the length that those two expect, as in Kaldi.
  bool rescales = false;

  // Whitened, and of length 1.
  [[nodiscard]] Vector Normalize(const Vector& raw) const;

  // Takes a normalised vector, or a weighted sum of several of one voice.
  [[nodiscard]] Projection Project(const Vector& normalized) const;
};

// A few hundred speakers are too few to fill covariances of this size.
inline constexpr double kTotalShrinkage = 0.9;
inline constexpr double kWithinShrinkage = 0.3;
inline constexpr double kBetweenShrinkage = 0.1;

struct SpeakerVectors {
  Matrix vectors;    // [any x R]
  float weight = 1;  // Of each.
};

// Groups the rows of `vectors` by `speakers`, which has a number for each.
[[nodiscard]] std::vector<SpeakerVectors> BySpeaker(const Matrix& vectors,
                                                    std::span<const int> speakers);

absl::StatusOr<Backend> TrainBackend(const Sequence<SpeakerVectors>& speakers);

// Moves the centre and both covariances toward those of other speakers, the further the more of
// them there are.
[[nodiscard]] Backend AdaptBackend(Backend backend, const Sequence<SpeakerVectors>& speakers);

}  // namespace earmark
