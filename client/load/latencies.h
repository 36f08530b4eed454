#pragma once

#include <array>
#include <chrono>
#include <cstdint>

namespace earmark::client::load {

using Milliseconds = std::chrono::duration<double, std::milli>;

// Any number of durations in fixed memory, each kept to within 1%.
class Latencies {
 public:
  void Add(Milliseconds latency);

  [[nodiscard]] std::int64_t count() const { return count_; }

  // The least duration that `share` of them do not exceed, rounded up. Zero if there are none.
  [[nodiscard]] Milliseconds Quantile(double share) const;

 private:
  // Bucket i ends at 1 µs x 1.01^i, and the last one after more than a day.
  std::array<std::int64_t, 2560> buckets_{};
  std::int64_t count_ = 0;
};

}  // namespace earmark::client::load
