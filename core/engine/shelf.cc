#include "core/engine/shelf.h"

#include <utility>

namespace earmark {

Coverage CoverageOf(const Side& side, std::span<const Model> models) {
  Coverage coverage;
  for (const Model& model : models) {
    if (side.Covers(model)) coverage.push_back(&model);
  }
  return coverage;
}

void Shelf::Add(Embedding embedding) {
  const Vector row = std::exchange(embedding.projection.coordinates, {});
  dimension_ = row.size();
  coordinates_.append_range(std::span(row.data(), row.size()));
  biases_.push_back(embedding.projection.bias);
  summaries_.push_back(std::move(embedding));
}

void Shelf::Remove(Index row) {
  Matrix::MapType all(coordinates_.data(), size(), dimension_);
  all.row(row) = all.row(size() - 1);
  biases_[row] = biases_.back();
  std::swap(summaries_[row], summaries_.back());

  coordinates_.resize(coordinates_.size() - dimension_);
  biases_.pop_back();
  summaries_.pop_back();
}

Embedding Shelf::Get(Index row) const {
  Embedding embedding = summaries_[row];
  embedding.projection.coordinates = coordinates().row(row);
  return embedding;
}

}  // namespace earmark
