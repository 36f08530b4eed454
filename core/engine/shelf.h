#pragma once

#include <vector>

#include "core/engine/embedding.h"

namespace earmark {

// The models that a side covers, widest first. It decides the model of each of the side's trials.
using Coverage = std::vector<const Model*>;

[[nodiscard]] Coverage CoverageOf(const Side& side, std::span<const Model> models);

// Embeddings under one model, whose projections stand side by side in memory so that scoring them
// all is one matrix product.
//
// Legend: N the number of embeddings, R their dimension.
class Shelf {
 public:
  void Add(Embedding embedding);
  // The last embedding takes the row's place.
  void Remove(Index row);

  [[nodiscard]] Index size() const { return std::ssize(biases_); }
  [[nodiscard]] Embedding Get(Index row) const;
  // All but the projection's coordinates.
  [[nodiscard]] const Embedding& Summary(Index row) const { return summaries_[row]; }

  // [N x R]
  [[nodiscard]] Eigen::Map<const Matrix> coordinates() const {
    return {coordinates_.data(), size(), dimension_};
  }
  // [N]
  [[nodiscard]] Eigen::Map<const Vector> biases() const { return {biases_.data(), size()}; }

 private:
  Index dimension_ = 0;
  std::vector<float> coordinates_;
  std::vector<float> biases_;
  std::vector<Embedding> summaries_;
};

}  // namespace earmark
