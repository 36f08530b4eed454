#include "core/gmm/posteriors.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>

#include "core/math/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/gmm/posteriors.cc"
// clang-format off: the order is Highway's.
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include "core/math/load_first-inl.h"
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

// The rows of `sums` and `squares` are padded to whole vectors, and `frame` is not.
template <bool kSecondOrder>
void AddFrame(const float* frame, Index dimension, std::span<const Posteriors::Share> shares,
              float* counts, float* sums, float* squares) {
  const Index last = (dimension - 1) / kLanes * kLanes;
  const auto tail = LoadFirst(kFloats, frame + last, dimension - last);
  for (const auto [component, weight] : shares) {
    const Index row = component * PaddedToVectors(dimension);
    counts[component] += weight;
    const auto factor = hn::Set(kFloats, weight);
    const auto add = [&](Index i, auto values) HWY_ATTR {
      const auto weighted = hn::Mul(values, factor);
      hn::StoreU(hn::Add(weighted, hn::LoadU(kFloats, sums + row + i)), kFloats, sums + row + i);
      if constexpr (kSecondOrder) {
        float* square = squares + row + i;
        hn::StoreU(hn::MulAdd(weighted, values, hn::LoadU(kFloats, square)), kFloats, square);
      }
    };
    for (Index i = 0; i < last; i += kLanes) add(i, hn::LoadU(kFloats, frame + i));
    add(last, tail);
  }
}

void AddFrameKernel(const float* frame, Index dimension, std::span<const Posteriors::Share> shares,
                    Vector& counts, Matrix& sums, Matrix& squares) {
  (squares.size() > 0 ? AddFrame<true> : AddFrame<false>)(frame, dimension, shares, counts.data(),
                                                          sums.data(), squares.data());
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
  const Index first_frame = frames();
  for (Index frame = 0; frame < log_likelihoods.rows(); ++frame) {
    const float* row = log_likelihoods.data() + frame * log_likelihoods.outerStride();
    log_likelihood_ +=
        HWY_DYNAMIC_DISPATCH(KeepBestKernel)(row, log_likelihoods.cols(), beam, shares_);
    starts_.push_back(shares_.size());
  }

  // The exponentials and logarithms of all the frames at once, which is vectorised.
  const std::span added = std::span(shares_).subspan(starts_[first_frame]);
  Eigen::ArrayXf weights(added.size());
  std::ranges::transform(added, weights.data(), &Share::weight);
  weights = (alignment.sharpness * weights).exp();
  Eigen::ArrayXf totals(log_likelihoods.rows());
  for (Index i = 0, next = 0; i < totals.size(); ++i) {
    const Index count = std::ssize((*this)[first_frame + i]);
    totals[i] = std::accumulate(weights.data() + next, weights.data() + next + count, 0.F);
    const float scale = 1 / totals[i];
    for (const Index end = next + count; next < end; ++next)
      added[next].weight = scale * weights[next];
  }
  log_likelihood_ += totals.log().eval().sum();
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
    add_frame(features.data() + row * features.outerStride(), dimension_, shares, counts_, sums_,
              squares_);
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
