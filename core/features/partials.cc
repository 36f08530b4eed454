#include "core/features/partials.h"

#include <algorithm>
#include <array>

#include "core/features/mel.h"

namespace earmark {
namespace {

constexpr Index kZones = 3;
constexpr int kZoneBins = FineSpectra::kLowBins / kZones;
constexpr std::array<Index, 5> kLags{0, 2, 4, 8, 16};
static_assert(kPartialCues == kZones * (std::ssize(kLags) + 1));

using Zone = Eigen::Array<float, kZoneBins, 1>;

// Each bin less the mean of those two away, which leaves the partials and not the envelope.
Matrix Ripple(const Matrix& log_bins) {
  constexpr Index kSide = 2;
  constexpr float kSharpest = 3;  // A pure tone is sharper without end.
  const Index inner = log_bins.cols() - 2 * kSide;
  Matrix ripple = Matrix::Zero(log_bins.rows(), log_bins.cols());
  ripple.middleCols(kSide, inner) = (log_bins.middleCols(kSide, inner) -
                                     0.5F * (log_bins.leftCols(inner) + log_bins.rightCols(inner)))
                                        .cwiseMin(kSharpest)
                                        .cwiseMax(-kSharpest);
  return ripple;
}

}  // namespace

Matrix PartialCues(const Matrix& log_bins) {
  const Matrix ripple = Ripple(log_bins);
  Matrix slope = Matrix::Zero(ripple.rows(), ripple.cols());
  const Index inner = ripple.cols() - 2;
  slope.middleCols(1, inner) = ripple.rightCols(inner) - ripple.leftCols(inner);

  Matrix cues(ripple.rows(), kPartialCues);
  float* next = cues.data();
  for (Index row = 0; row < ripple.rows(); ++row) {
    for (Index first = 0; first < ripple.cols(); first += kZoneBins) {
      const auto at = [&](Index step) {
        return Zone::Map(&ripple(std::clamp<Index>(row + step, 0, ripple.rows() - 1), first));
      };
      for (const Index lag : kLags) *next++ = (at(-lag / 2) * at(lag / 2)).mean();
      *next++ = std::abs(((at(1) - at(-1)) * Zone::Map(&slope(row, first))).mean());
    }
  }
  return cues;
}

float Steadiness(const Matrix& cues) {
  constexpr Index kLater = std::ranges::find(kLags, 8) - kLags.begin();
  const auto by_zone = Matrix::Map(cues.data(), cues.rows() * kZones, kPartialCues / kZones);
  return by_zone.col(kLater).sum() / std::max(by_zone.col(0).sum(), 1e-9F);
}

}  // namespace earmark
