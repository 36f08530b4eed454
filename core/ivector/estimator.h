// Fits the T-matrix by expectation-maximisation.
//
// Legend: C Gaussians, D features, R the i-vector's dimension.
#pragma once

#include <span>

#include "core/base/random.h"
#include "core/ivector/total_variability.h"

namespace earmark {

// One round of EM from `loadings` [CD x R], with a minimum-divergence step, which makes the
// recordings' i-vectors fit their standard normal prior.
[[nodiscard]] Matrix ImproveLoadings(const Matrix& loadings,
                                     std::span<const CentredStatistics> recordings);

// There must be at least one recording.
[[nodiscard]] TotalVariability TrainTotalVariability(std::span<const CentredStatistics> recordings,
                                                     int rank, int rounds, Random random);

}  // namespace earmark
