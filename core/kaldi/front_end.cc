#include "core/kaldi/front_end.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

namespace earmark::kaldi {
namespace {

using Share = Posteriors::Share;

// As the recipes call gmm-gselect and gmm-global-get-post.
constexpr std::size_t kSelected = 20;
constexpr float kLeastPosterior = 0.025F;

// Keeps the best, however weak it is.
void Normalize(std::vector<Share>& shares, float least_posterior) {
  const auto total = [&] {
    return std::ranges::fold_left(shares | std::views::transform(&Share::weight), 0.F, std::plus());
  };
  const float cutoff =
      std::min(least_posterior * total(), std::ranges::max(shares, {}, &Share::weight).weight);
  std::erase_if(shares, [&](const Share& share) { return share.weight < cutoff; });
  const float scale = 1 / total();
  for (Share& share : shares) share.weight *= scale;
}

}  // namespace

Vector Gaussians::Whitened(Index component, VectorView sum, float count) const {
  return whiteners.middleRows(component * sum.size(), sum.size()) *
         (sum - count * means.row(component).transpose());
}

FrontEnd::FrontEnd(const Settings& settings, Ubm ubm, Gaussians extractor)
    : maker_(settings),
      ubm_(std::move(ubm)),
      extractor_(std::move(extractor)),
      log_scales_(ubm_.diagonal.weights().array().log()) {
  const Index size = ubm_.diagonal.dimension();
  for (Index c = 0; ubm_.full && c < log_scales_.size(); ++c) {
    log_scales_[c] +=
        ubm_.full->whiteners.middleRows(c * size, size).diagonal().array().log().sum();
  }
}

CentredStatistics FrontEnd::Collect(std::span<const float> samples) const {
  const Matrix features = maker_.Features(samples);
  const Posteriors by_diagonal = ubm_.diagonal.Align(features, {.beam = ubm_.full ? 40.F : 10.F});
  CentredStatistics statistics{.counts = Vector::Zero(log_scales_.size()),
                               .offsets = Matrix::Zero(log_scales_.size(), features.cols())};
  for (Index frame = 0; frame < features.rows(); ++frame) {
    for (const auto [component, weight] : Align(features.row(frame), by_diagonal[frame])) {
      statistics.counts[component] += weight;
      statistics.offsets.row(component) += weight * features.row(frame);
    }
  }
  for (Index c = 0; c < statistics.counts.size(); ++c) {
    statistics.offsets.row(c) =
        extractor_.Whitened(c, statistics.offsets.row(c), statistics.counts[c]);
  }
  return statistics;
}

FrontEnd::Shares FrontEnd::Align(VectorView frame, std::span<const Share> by_diagonal) const {
  Shares shares(std::min(kSelected, by_diagonal.size()));
  if (shares.empty()) return shares;
  std::ranges::partial_sort_copy(by_diagonal, shares, std::greater(), &Share::weight,
                                 &Share::weight);
  if (ubm_.full) {
    for (auto& [component, weight] : shares) {
      weight = log_scales_[component] - ubm_.full->Whitened(component, frame, 1).squaredNorm() / 2;
    }
    const float best = std::ranges::max(shares, {}, &Share::weight).weight;
    for (Share& share : shares) share.weight = std::exp(share.weight - best);
  }
  Normalize(shares, kLeastPosterior);
  return shares;
}

}  // namespace earmark::kaldi
