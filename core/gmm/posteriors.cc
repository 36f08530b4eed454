#include "core/gmm/posteriors.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "core/math/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/gmm/posteriors.cc"
// clang-format off: the order is Highway's.
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace earmark::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::ScalableTag<float> kFloats;
constexpr Index kLanes = hn::MaxLanes(kFloats);

// Appends the values within `beam` of the largest, less the largest, which it returns.
float KeepBestKernel(const float* values, Index count, float beam,
                     std::vector<Posteriors::Share>& kept) {
  const Index whole = count / kLanes * kLanes;
  auto highest = hn::Set(kFloats, std::numeric_limits<float>::lowest());
  for (Index i = 0; i < whole; i += kLanes)
    highest = hn::Max(highest, hn::LoadU(kFloats, values + i));
  float best = hn::GetLane(hn::MaxOfLanes(kFloats, highest));
  for (Index i = whole; i < count; ++i) best = std::max(best, values[i]);

  // The comparisons of 64 values make one word, which spares a mispredicted branch per vector.
  const auto cutoff = hn::Set(kFloats, best - beam);
  for (Index first = 0; first < count; first += 64) {
    std::uint64_t close = 0;
    const Index end = std::min(first + 64, count);
    Index i = first;
    for (; i + kLanes <= end; i += kLanes) {
      std::uint64_t bits = 0;
      hn::StoreMaskBits(kFloats, hn::Ge(hn::LoadU(kFloats, values + i), cutoff),
                        reinterpret_cast<std::uint8_t*>(&bits));
      close |= bits << (i - first);
    }
    for (; i < end; ++i) close |= std::uint64_t{values[i] >= best - beam} << (i - first);
    for (; close != 0; close &= close - 1) {
      const int component = static_cast<int>(first) + std::countr_zero(close);
      kept.push_back({.component = component, .weight = values[component] - best});
    }
  }
  return best;
}

void AddFrameKernel(const float* frame, Index dimension, std::span<const Posteriors::Share> shares,
                    Matrix& sums, Matrix& squares) {
  const bool second_order = squares.size() > 0;
  const Index stride = sums.cols();
  for (const auto [component, weight] : shares) {
    float* sum = sums.data() + component * stride;
    for (Index i = 0; i < dimension; i += kLanes) {
      const auto inside = hn::FirstN(kFloats, std::min(kLanes, dimension - i));
      const auto values = hn::MaskedLoad(inside, kFloats, frame + i);
      const auto weighted = hn::Mul(values, hn::Set(kFloats, weight));
      hn::StoreU(hn::Add(weighted, hn::LoadU(kFloats, sum + i)), kFloats, sum + i);
      if (second_order) {
        float* square = squares.data() + component * stride + i;
        hn::StoreU(hn::MulAdd(weighted, values, hn::LoadU(kFloats, square)), kFloats, square);
      }
    }
  }
}

}  // namespace
}  // namespace earmark::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace earmark {

HWY_EXPORT(KeepBestKernel);
HWY_EXPORT(AddFrameKernel);

void Posteriors::Append(MatrixView log_likelihoods, const Alignment& alignment) {
  const float beam = alignment.beam / alignment.sharpness;
  for (Index frame = 0; frame < log_likelihoods.rows(); ++frame) {
    const float* row = log_likelihoods.data() + frame * log_likelihoods.outerStride();
    const float best =
        HWY_DYNAMIC_DISPATCH(KeepBestKernel)(row, log_likelihoods.cols(), beam, shares_);
    const std::span kept = std::span(shares_).subspan(starts_.back());
    float total = 0;
    for (Share& share : kept) total += share.weight = std::exp(alignment.sharpness * share.weight);
    for (Share& share : kept) share.weight /= total;
    log_likelihood_ += best + std::log(total);
    starts_.push_back(shares_.size());
  }
}

Statistics::Statistics(Index components, Index dimension, Order order)
    : dimension_(dimension),
      counts_(Vector::Zero(components)),
      sums_(Matrix::Zero(components, PaddedToVectors(dimension))),
      squares_(Matrix::Zero(order == Order::kSecond ? components : 0, sums_.cols())) {}

void Statistics::Add(MatrixView features, const Posteriors& posteriors) {
  Add(features, posteriors, {});
}

void Statistics::Add(MatrixView features, const Posteriors& posteriors,
                     std::span<const int> frames) {
  const auto add_frame = HWY_DYNAMIC_DISPATCH(AddFrameKernel);
  for (Index row = 0; row < features.rows(); ++row) {
    const auto shares = posteriors[frames.empty() ? row : frames[row]];
    for (const auto [component, weight] : shares) counts_[component] += weight;
    add_frame(features.data() + row * features.outerStride(), dimension_, shares, sums_, squares_);
  }
}

Statistics& Statistics::operator+=(const Statistics& other) {
  counts_ += other.counts_;
  sums_ += other.sums_;
  squares_ += other.squares_;
  return *this;
}

}  // namespace earmark
#endif
