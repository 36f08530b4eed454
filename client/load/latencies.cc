#include "client/load/latencies.h"

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace earmark::client::load {
namespace {

constexpr Milliseconds kShortest = std::chrono::microseconds(1);
constexpr double kStep = 1.01;

}  // namespace

void Latencies::Add(Milliseconds latency) {
  const double steps = std::ceil(std::log(std::max(latency / kShortest, 1.0)) / std::log(kStep));
  ++buckets_[std::min(static_cast<std::size_t>(steps), buckets_.size() - 1)];
  ++count_;
}

Milliseconds Latencies::Quantile(double share) const {
  if (count_ == 0) return {};
  const double rank = share * static_cast<double>(count_);
  std::size_t bucket = 0;
  for (std::int64_t seen = buckets_[0]; static_cast<double>(seen) < rank;) {
    seen += buckets_[++bucket];
  }
  return kShortest * std::pow(kStep, bucket);
}

}  // namespace earmark::client::load
