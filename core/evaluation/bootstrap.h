// Intervals from resampling speakers. Trials that share a speaker are far from independent, so
// resampling the trials themselves would give intervals that are much too narrow.
#pragma once

#include <span>
#include <vector>

#include "core/base/random.h"
#include "core/evaluation/metrics.h"

namespace earmark {

// A figure with its 95% interval.
struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;
};

class Bootstrap {
 public:
  Bootstrap(const Ranking& ranking, const Random& random);

  // Of the mean over several judgements of the same trials, all resampled with the same `random`.
  [[nodiscard]] static Bootstrap Mean(std::span<const Bootstrap> parts);

  [[nodiscard]] PerMeasure<Estimate> Estimates() const;

 private:
  std::vector<PerMeasure<double>> samples_;  // The first is of the speakers as they are.
};

}  // namespace earmark
