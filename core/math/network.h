// A small feed-forward network that answers one yes-or-no question.
#pragma once

#include <vector>

#include "core/math/matrix.h"

namespace earmark {

struct Layer {
  Matrix weights;  // [inputs x outputs]
  RowVector bias;  // [outputs]
};

// The last layer has one output; the others are rectified.
using Network = std::vector<Layer>;

// The output of every layer, for each row of `inputs`. The last is the log odds of "yes".
[[nodiscard]] std::vector<Matrix> Activations(const Network& network, MatrixView inputs);

// The gradient of the summed cross-entropy, in the network's shape. Labels are 0 or 1.
[[nodiscard]] Network Gradient(const Network& network, MatrixView inputs, VectorView labels);

}  // namespace earmark
