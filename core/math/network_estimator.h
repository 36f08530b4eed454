#pragma once

#include <vector>

#include "core/base/random.h"
#include "core/math/network.h"

namespace earmark {

struct NetworkOptions {
  // The widths of the layers before the last.
  std::vector<Index> hidden;
  int epochs = 8;
  // It falls in a straight line from this to zero.
  float learning_rate = 2e-3F;
  float weight_decay = 0.05F;
};

// Minimises the cross-entropy by Adam with decoupled weight decay. `inputs` has a row for each of
// `labels`, which are 0 or 1.
[[nodiscard]] Network TrainNetwork(const Matrix& inputs, const Vector& labels,
                                   const NetworkOptions& options, Random random);

}  // namespace earmark
