#include "core/scoring/backend.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "core/math/kernels.h"
#include "core/math/moments.h"
#include "core/math/symmetric.h"

namespace earmark {
namespace {

// Of the normalised vectors.
struct Spread {
  Moments within;
  Moments voices;
  Index speakers = 0;
  Index vectors = 0;
};

Spread SpreadOf(const Backend& backend, const Sequence<SpeakerVectors>& speakers) {
  const Matrix whitener = backend.whitener.transpose();
  Spread spread;
  for (std::size_t i = 0; i < speakers.size; ++i) {
    const auto [vectors, weight] = speakers.at(i);
    const Matrix units =
        Product(vectors.rowwise() - backend.mean.transpose(), whitener).rowwise().normalized();
    const RowVector voice = ColumnMeans(units);
    spread.within.Add(units.rowwise() - voice, weight);
    spread.voices.Add(voice, weight * static_cast<float>(units.rows()));
    ++spread.speakers;
    spread.vectors += units.rows();
  }
  return spread;
}

// False if `within` is degenerate. Both covariances are in the coordinates that `basis` gives.
bool DiagonalizeTogether(const MatrixD& within, const MatrixD& between, const MatrixD& basis,
                         Backend& backend) {
  const std::optional<MatrixD> whitener = Whitener(within);
  if (!whitener) return false;
  const EigenSystem system = Diagonalize(*whitener * between * MatrixD(whitener->transpose()));
  backend.basis = (system.vectors * *whitener * basis).cast<float>();
  backend.between = system.values.cwiseMax(0).cast<float>();
  return true;
}

}  // namespace

Vector Backend::Normalize(const Vector& raw) const {
  return (whitener * (raw - mean)).normalized();
}

// In the basis, each dimension stands alone. With between-speaker variance b and within-speaker
// variance 1, its log-likelihood ratio for values u and v is
//   b/(2b + 1) uv - b²/(2(b + 1)(2b + 1)) (u² + v²) + log((b + 1)/√(2b + 1)).
Projection Backend::Project(const Vector& normalized) const {
  Eigen::ArrayXf u = basis * (normalized.normalized() - centre);
  const auto b = between.array();
  if (rescales) u /= std::sqrt((u.square() / (b + 1)).mean());
  const Eigen::ArrayXf agreement = b / (2 * b + 1);
  const float constant = ((b + 1).square() / (2 * b + 1)).log().sum() / 2;
  return {.coordinates = agreement.sqrt() * u,
          .bias = (constant - (agreement * b / (b + 1) * u.square()).sum()) / 2};
}

std::vector<SpeakerVectors> BySpeaker(const Matrix& vectors, std::span<const int> speakers) {
  std::map<int, std::vector<int>> rows;
  for (const auto [row, speaker] : std::views::enumerate(speakers))
    rows[speaker].push_back(static_cast<int>(row));
  std::vector<SpeakerVectors> grouped;
  for (const std::vector<int>& own : rows | std::views::values)
    grouped.emplace_back(SelectRows(vectors, own));
  return grouped;
}

absl::StatusOr<Backend> TrainBackend(const Sequence<SpeakerVectors>& speakers) {
  Moments raw;
  Index count = 0;
  for (std::size_t i = 0; i < speakers.size; ++i) {
    const auto [vectors, weight] = speakers.at(i);
    raw.Add(vectors, weight);
    count += vectors.rows();
  }
  const Gaussian total = raw.Fit();
  const Index dimension = total.mean.size();
  const std::optional<MatrixD> whitener = Whitener(Shrink(total.covariance, kTotalShrinkage));
  if (count <= dimension || !whitener) {
    return Error(kTooLittleData, "the back end needs more than {} different vectors, and has {}",
                 dimension, count);
  }
  Backend backend{.mean = total.mean.cast<float>(), .whitener = whitener->cast<float>()};
  const Spread spread = SpreadOf(backend, speakers);
  const Gaussian voices = spread.voices.Fit();
  backend.centre = voices.mean.cast<float>();
  if (spread.vectors == spread.speakers ||
      !DiagonalizeTogether(Shrink(spread.within.Fit().covariance, kWithinShrinkage),
                           Shrink(voices.covariance, kBetweenShrinkage),
                           MatrixD::Identity(dimension, dimension), backend)) {
    return Error(kTooLittleData, "the back end needs speakers with two vectors or more");
  }
  return backend;
}

Backend AdaptBackend(Backend backend, const Sequence<SpeakerVectors>& speakers) {
  // What the model already knows counts as so many vectors, and speakers, for each dimension.
  constexpr double kKnownVectors = 8;
  constexpr double kKnownSpeakers = 2;
  const Spread spread = SpreadOf(backend, speakers);
  const MatrixD basis = backend.basis.cast<double>();
  const auto blend = [&](const VectorD& known, const MatrixD& seen, Index count,
                         double known_count) {
    const double share =
        static_cast<double>(count) /
        (static_cast<double>(count) + known_count * static_cast<double>(known.size()));
    MatrixD blended = share * basis * seen * MatrixD(basis.transpose());
    blended.diagonal() += (1 - share) * known;
    return blended;
  };
  const Gaussian voices = spread.voices.Fit();
  backend.centre = voices.mean.cast<float>();
  DiagonalizeTogether(
      blend(VectorD::Ones(basis.rows()), spread.within.Fit().covariance,
            spread.vectors - spread.speakers, kKnownVectors),
      blend(backend.between.cast<double>(), voices.covariance, spread.speakers, kKnownSpeakers),
      basis, backend);
  return backend;
}

}  // namespace earmark
