#include "core/math/network_estimator.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace earmark {
namespace {

// The running mean and mean square of one parameter's gradient.
class Adam {
 public:
  explicit Adam(Index size) : mean_(Eigen::ArrayXf::Zero(size)), square_(mean_) {}

  void Step(const float* gradient, float rate, float decay, float* parameters) {
    constexpr float kMeanMemory = 0.9F;
    constexpr float kSquareMemory = 0.99F;
    const auto slope = Eigen::ArrayXf::Map(gradient, mean_.size());
    auto values = Eigen::ArrayXf::Map(parameters, mean_.size());
    // The floor keeps an idle unit's averages from decaying into slow subnormal numbers.
    mean_ = kMeanMemory * mean_ + (1 - kMeanMemory) * slope + 1e-20F;
    square_ = kSquareMemory * square_ + (1 - kSquareMemory) * slope.square() + 1e-12F;
    values -= rate * (mean_ / square_.sqrt() + decay * values);
  }

 private:
  Eigen::ArrayXf mean_;
  Eigen::ArrayXf square_;
};

Layer RandomLayer(Index inputs, Index outputs, Random& random) {
  const double deviation = 1 / std::sqrt(inputs);
  return {.weights = Matrix::NullaryExpr(
              inputs, outputs, [&] { return static_cast<float>(deviation * random.Normal()); }),
          .bias = RowVector::Zero(outputs)};
}

}  // namespace

Network TrainNetwork(const Matrix& inputs, const Vector& labels, const NetworkOptions& options,
                     Random random) {
  constexpr std::size_t kBatch = 288;
  std::vector<Index> widths = options.hidden;
  widths.insert(widths.begin(), inputs.cols());
  widths.push_back(1);
  Network network;
  std::vector<Adam> weight_steps;
  std::vector<Adam> bias_steps;
  for (const auto [from, to] : widths | std::views::pairwise) {
    network.push_back(RandomLayer(from, to, random));
    weight_steps.emplace_back(from * to);
    bias_steps.emplace_back(to);
  }

  std::vector<int> order(std::from_range, std::views::iota(0, static_cast<int>(inputs.rows())));
  const auto total = static_cast<float>(options.epochs * order.size());
  float seen = 0;
  for (int epoch = 0; epoch < options.epochs; ++epoch) {
    std::ranges::shuffle(order, random.engine());
    for (const std::span<const int> batch : order | std::views::chunk(kBatch)) {
      const Network gradient = Gradient(network, SelectRows(inputs, batch), labels(batch));
      const float rate = options.learning_rate * (1 - seen / total);
      seen += static_cast<float>(batch.size());
      for (std::size_t i = 0; i < network.size(); ++i) {
        weight_steps[i].Step(gradient[i].weights.data(), rate, options.weight_decay,
                             network[i].weights.data());
        bias_steps[i].Step(gradient[i].bias.data(), rate, 0, network[i].bias.data());
      }
    }
  }
  return network;
}

}  // namespace earmark
