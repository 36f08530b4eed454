#include "core/evaluation/bootstrap.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/base/parallel.h"

namespace earmark {
namespace {

constexpr std::size_t kResamples = 1000;
constexpr double kTail = 0.025;

std::vector<int> DrawCopies(int speakers, Random random) {
  std::vector copies(speakers, 0);
  for (int i = 0; i < speakers; ++i) ++copies[random.Below(speakers)];
  return copies;
}

}  // namespace

Bootstrap::Bootstrap(const Ranking& ranking, const Random& random)
    : samples_(ParallelMap(1 + kResamples, [&](std::size_t i) {
        return i == 0 ? ranking.Measures()
                      : ranking.Measures(DrawCopies(ranking.speakers(), random.Fork(i)));
      })) {}

Bootstrap Bootstrap::Mean(std::span<const Bootstrap> parts) {
  Bootstrap mean = parts.front();
  for (std::size_t i = 0; i < mean.samples_.size(); ++i) {
    for (auto [measure, value] : std::views::enumerate(mean.samples_[i])) {
      for (const Bootstrap& part : parts.subspan(1)) value += part.samples_[i][measure];
      value /= static_cast<double>(parts.size());
    }
  }
  return mean;
}

PerMeasure<Estimate> Bootstrap::Estimates() const {
  PerMeasure<Estimate> estimates;
  for (auto [measure, estimate] : std::views::enumerate(estimates)) {
    std::vector<double> values;
    for (const PerMeasure<double>& sample : samples_) {
      // A draw from few speakers can lack targets or impostors.
      if (values.empty() || !std::isnan(sample[measure])) values.push_back(sample[measure]);
    }
    estimate.value = values.front();
    std::ranges::sort(values);
    const auto outside = static_cast<std::size_t>(kTail * static_cast<double>(values.size()));
    estimate.low = values[outside];
    estimate.high = values[values.size() - 1 - outside];
  }
  return estimates;
}

}  // namespace earmark
