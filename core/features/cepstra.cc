#include "core/features/cepstra.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <ranges>
#include <utility>

#include "core/math/kernels.h"
#include "core/math/simd.h"

namespace earmark {
namespace {

// Weights over neighbouring frames: the slope of a line through five, and the slope of that.
constexpr std::array kSame{1.F};
constexpr std::array kDelta{-0.2F, -0.1F, 0.F, 0.1F, 0.2F};
constexpr std::array kDeltaDelta{0.04F, 0.04F, 0.01F, -0.04F, -0.1F, -0.04F, 0.01F, 0.04F, 0.04F};
constexpr Index kReach = kDeltaDelta.size() / 2;

using Chunk = Eigen::Array<float, 8, 1>;

// Filters the first `count` cepstra around `row` over time, and returns the end of its output. It
// works in whole chunks, so it reads and writes up to a chunk too much.
template <std::size_t kTaps>
float* Filter(const std::array<float, kTaps>& taps, const Matrix& cepstra, Index row, Index count,
              float* out) {
  const Index stride = cepstra.cols();
  const float* first = &cepstra(row - Index{kTaps / 2}, 0);
  for (Index i = 0; i < count; i += Chunk::SizeAtCompileTime) {
    Chunk sum = Chunk::Zero();
#pragma GCC unroll 9
    for (Index tap = 0; tap < Index{kTaps}; ++tap)
      sum += taps[tap] * Chunk::Map(first + tap * stride + i);
    Chunk::Map(out + i) = sum;
  }
  return out + count;
}

}  // namespace

std::vector<int> CepstrumOptions::AlignedFeatures() const {
  const int wanted = aligned_cepstra > 0 ? aligned_cepstra : dimension();
  std::vector<int> places;
  int first = 0;
  for (const auto& [count, most] : {std::pair(cepstra, wanted),
                                    {energy ? 1 : 0, 1},
                                    {deltas, wanted},
                                    {delta_deltas, wanted / 2}}) {
    places.append_range(std::views::iota(first, first + std::min(count, most)));
    first += count;
  }
  return places;
}

CepstrumMaker::CepstrumMaker(const CepstrumOptions& options)
    : options_(options), cosines_(Matrix::Zero(options.bands, PaddedToVectors(options.cepstra))) {
  const double step = std::numbers::pi / options.bands;
  for (int band = 0; band < options.bands; ++band) {
    for (int order = 1; order <= options.cepstra; ++order) {
      cosines_(band, order - 1) = static_cast<float>(std::sqrt(2.0 / options.bands) *
                                                     std::cos(step * order * (band + 0.5)));
    }
  }
}

Matrix CepstrumMaker::Features(const Matrix& power, const FrameList& frames) const {
  // The first and last frames are repeated for the filters to reach into.
  Matrix cepstra(power.rows() + 2 * kReach, cosines_.cols());
  Multiply(LogAbove(power, options_.floor), cosines_, cepstra.middleRows(kReach, power.rows()));
  for (Index i = 0; i < kReach; ++i) {
    cepstra.row(i) = cepstra.row(kReach);
    cepstra.row(kReach + power.rows() + i) = cepstra.row(kReach + power.rows() - 1);
  }
  const Matrix energy = LogAbove(RowSums(power), options_.floor);

  // Spare rows take what the last filter writes too much.
  Matrix features(std::ssize(frames) + Chunk::SizeAtCompileTime, options_.dimension());
  float* next = features.data();
  for (const int frame : frames) {
    next = Filter(kSame, cepstra, kReach + frame, options_.cepstra, next);
    if (options_.energy) *next++ = energy(frame, 0);
    next = Filter(kDelta, cepstra, kReach + frame, options_.deltas, next);
    next = Filter(kDeltaDelta, cepstra, kReach + frame, options_.delta_deltas, next);
  }
  features.conservativeResize(std::ssize(frames), Eigen::NoChange);
  return features;
}

void CepstrumMaker::Normalize(const Matrix& voiced, Matrix& features) const {
  const RowVector mean = ColumnMeans(voiced);
  if (!options_.normalize_variance) return SubtractFromRows(mean, features);
  constexpr float kLeastVariance = 1e-6F;
  const RowVector gains =
      (ColumnMeans(voiced.cwiseAbs2()) - mean.cwiseAbs2()).cwiseMax(kLeastVariance).array().rsqrt();
  SubtractFromRows(mean, features);
  features.array().rowwise() *= gains.array();
}

Matrix CepstrumMaker::VoiceFeatures(const Matrix& power, const FrameList& frames) const {
  Matrix features = Features(power, frames);
  Normalize(features, features);
  return features;
}

}  // namespace earmark
