// Linear fits. Each row of `design` holds the terms of one observation.
#pragma once

#include "core/math/matrix.h"

namespace earmark {

// The coefficients of the plane that `share` of the values lie above.
[[nodiscard]] VectorD FitQuantile(const MatrixD& design, const VectorD& values, double share);

// The coefficients of the log odds of label 1 against label 0. The two classes weigh the same, so
// that the log odds are a log-likelihood ratio.
[[nodiscard]] VectorD FitLogOdds(const MatrixD& design, const VectorD& labels);

}  // namespace earmark
