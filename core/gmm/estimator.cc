#include "core/gmm/estimator.h"

#include <algorithm>
#include <functional>
#include <ranges>
#include <vector>

#include "core/base/parallel.h"
#include "core/base/random.h"

namespace earmark {
namespace {

// The shards are set by the data, so the sums do not depend on the number of cores.
Statistics CollectInParallel(const Gmm& gmm, const Matrix& features) {
  constexpr Index kShard = 16'384;
  Statistics total(gmm.components(), gmm.dimension(), Statistics::Order::kSecond);
  std::vector shards((features.rows() + kShard - 1) / kShard, total);
  ParallelFor(shards.size(), [&](std::size_t shard) {
    const Index first = static_cast<Index>(shard) * kShard;
    shards[shard] =
        gmm.Collect(features.middleRows(first, std::min(kShard, features.rows() - first)),
                    Statistics::Order::kSecond);
  });
  for (const Statistics& shard : shards) total += shard;
  return total;
}

Gmm SplitHeaviest(const Gmm& gmm, Index count, Random& random) {
  constexpr float kNudge = 0.2F;
  auto order = std::views::iota(Index{0}, gmm.components()) | std::ranges::to<std::vector>();
  std::ranges::stable_sort(order, std::greater(), [&](Index c) { return gmm.weights()[c]; });
  order.append_range(order | std::views::take(count) | std::ranges::to<std::vector>());

  Vector weights = gmm.weights()(order);
  Matrix means = gmm.means()(order, Eigen::all);
  Matrix variances = gmm.variances()(order, Eigen::all);
  const Matrix nudges = variances.topRows(count).unaryExpr([&](float variance) {
    return (random.Chance(0.5) ? kNudge : -kNudge) * std::sqrt(variance);
  });
  weights.head(count) /= 2;
  weights.tail(count) /= 2;
  means.topRows(count) += nudges;
  means.bottomRows(count) -= nudges;
  return {weights, std::move(means), std::move(variances), gmm.aligned()};
}

}  // namespace

Gmm Maximize(const Statistics& statistics, const Gmm& previous, const RowVector& variance_floor) {
  constexpr float kFewestFrames = 1;
  Matrix means = previous.means();
  Matrix variances = previous.variances();
  for (Index c = 0; c < previous.components(); ++c) {
    const float count = statistics.counts()[c];
    if (count < kFewestFrames) continue;
    means.row(c) = statistics.sums().row(c) / count;
    variances.row(c) =
        (statistics.squares().row(c) / count - means.row(c).cwiseAbs2()).cwiseMax(variance_floor);
  }
  return {statistics.counts().cwiseMax(1e-3F), std::move(means), std::move(variances),
          previous.aligned()};
}

Gmm TrainGmm(const Matrix& features, const GmmOptions& options) {
  const Index dimension = features.cols();
  Gmm gmm(Vector::Ones(1), Matrix::Zero(1, dimension), Matrix::Ones(1, dimension), options.aligned);
  gmm = Maximize(CollectInParallel(gmm, features), gmm, RowVector::Constant(dimension, 1e-10F));
  const RowVector floor = options.variance_floor * gmm.variances();

  Random random(0);  // It only breaks the symmetry of a split.
  while (gmm.components() < options.components) {
    gmm = SplitHeaviest(gmm, std::min(gmm.components(), options.components - gmm.components()),
                        random);
    const bool full = gmm.components() == options.components;
    for (int round = 0; round < (full ? options.final_rounds : options.rounds_per_split); ++round) {
      gmm = Maximize(CollectInParallel(gmm, features), gmm, floor);
    }
  }
  return gmm;
}

}  // namespace earmark
