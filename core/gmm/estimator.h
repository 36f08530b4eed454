// Fits a Gmm to frames by expectation-maximisation.
#pragma once

#include <vector>

#include "core/gmm/gmm.h"

namespace earmark {

struct GmmOptions {
  int components = 256;
  // Rounds of EM after each split, and at the full size.
  int rounds_per_split = 4;
  int final_rounds = 12;
  // No variance falls below this share of the variance of all frames.
  float variance_floor = 0.01F;
  // The features that decide a frame's posteriors. Empty for all.
  std::vector<int> aligned;
};

// The likeliest mixture given second-order statistics. A Gaussian with next to no frames keeps
// its place in `previous`. `variance_floor` is [D].
[[nodiscard]] Gmm Maximize(const Statistics& statistics, const Gmm& previous,
                           const RowVector& variance_floor);

// Grows a mixture from one Gaussian by splitting the heaviest. `features` is [T x D].
[[nodiscard]] Gmm TrainGmm(const Matrix& features, const GmmOptions& options);

}  // namespace earmark
