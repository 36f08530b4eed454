// Fits the T-matrix by expectation-maximisation.
//
// Legend: C Gaussians, D features, R the i-vector's dimension.
#pragma once

#include "core/base/random.h"
#include "core/base/sequence.h"
#include "core/ivector/total_variability.h"

namespace earmark {

// One round of EM from `loadings` [CD x R], with a minimum-divergence step, which makes the
// recordings' i-vectors fit their standard normal prior.
[[nodiscard]] Matrix ImproveLoadings(const Matrix& loadings,
                                     const Sequence<CentredStatistics>& recordings);

// Where the first round starts, for statistics of this shape.
[[nodiscard]] Matrix RandomLoadings(const CentredStatistics& shape, int rank, Random random);

}  // namespace earmark
