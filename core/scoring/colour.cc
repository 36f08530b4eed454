#include "core/scoring/colour.h"

#include <algorithm>
#include <cmath>

#include "core/math/moments.h"
#include "core/math/symmetric.h"

namespace earmark {
namespace {

// How the departure from `mean` changes from band to band. Steps count only up to 3 dB, so that the
// edges of a telephone's band do not outweigh peaks and dips, which mislead far more.
Vector Ripple(const Vector& spectrum, const Vector& mean) {
  constexpr float kLargestStep = 0.75F;
  const Vector departure = spectrum - mean;
  const Index steps = departure.size() - 1;
  return (departure.tail(steps) - departure.head(steps))
      .cwiseMin(kLargestStep)
      .cwiseMax(-kLargestStep);
}

}  // namespace

absl::StatusOr<UsualSpectra> UsualSpectra::Fit(const Matrix& spectra) {
  constexpr double kShrinkage = 0.05;
  const Vector mean = spectra.colwise().mean();
  Matrix ripples(spectra.rows(), spectra.cols() - 1);
  for (Index row = 0; row < spectra.rows(); ++row)
    ripples.row(row) = Ripple(spectra.row(row), mean);
  const std::optional<MatrixD> whitener =
      Whitener(Shrink(FitGaussian(ripples).covariance, kShrinkage));
  if (!whitener) return Error(kTooLittleData, "calibration needs recordings that differ");
  return UsualSpectra{.mean = mean, .whitener = whitener->cast<float>()};
}

Vector UsualSpectra::ColourOf(const Vector& spectrum) const {
  return spectrum.size() == 0 ? Vector() : Vector(whitener * Ripple(spectrum, mean));
}

std::optional<float> SharedColour(const Vector& a, const Vector& b) {
  if (a.size() == 0 || b.size() == 0) return std::nullopt;
  return std::log1p(std::max(0.F, a.dot(b)) / static_cast<float>(a.size()));
}

}  // namespace earmark
