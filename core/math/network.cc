#include "core/math/network.h"

#include <utility>

#include "core/math/kernels.h"

namespace earmark {

std::vector<Matrix> Activations(const Network& network, MatrixView inputs) {
  std::vector<Matrix> outputs;
  for (const Layer& layer : network) {
    Matrix output =
        outputs.empty() ? Product(inputs, layer.weights) : Product(outputs.back(), layer.weights);
    output.rowwise() += layer.bias;
    if (&layer != &network.back()) output = output.cwiseMax(0);
    outputs.push_back(std::move(output));
  }
  return outputs;
}

Network Gradient(const Network& network, MatrixView inputs, VectorView labels) {
  const std::vector<Matrix> outputs = Activations(network, inputs);
  Network gradient(network.size());
  Matrix error = Vector(Flat(outputs.back()).array().logistic()) - labels;
  for (std::size_t i = network.size(); i-- > 0;) {
    const Matrix seen = i == 0 ? Matrix(inputs.transpose()) : Matrix(outputs[i - 1].transpose());
    gradient[i] = {.weights = Product(seen, error), .bias = error.colwise().sum()};
    if (i > 0) {
      const Matrix passed = Product(error, Matrix(network[i].weights.transpose()));
      error = (outputs[i - 1].array() > 0).select(passed, 0);
    }
  }
  return gradient;
}

}  // namespace earmark
