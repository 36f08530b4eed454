// Which Gaussians each frame belongs to, and the sums that follow from it.
//
// Legend: T frames, C Gaussians, D features.
#pragma once

#include <span>
#include <vector>

#include "core/math/matrix.h"

namespace earmark {

struct Alignment {
  // Log-likelihoods are multiplied by this. Below 1, a frame is shared among more Gaussians.
  float sharpness = 1;
  // Gaussians further than this below the best, once scaled, are dropped: at 2.5% of its weight,
  // they change the sums too little to pay for. A beam of 0 keeps the best alone.
  float beam = 3.7F;
};

// A frame's posteriors are all but zero outside a few Gaussians, so only those are kept.
class Posteriors {
 public:
  struct Share {
    int component;
    float weight;
  };

  // Appends a frame for each row of `log_likelihoods` [T x C], with weights that sum to 1.
  void Append(MatrixView log_likelihoods, const Alignment& alignment);

  [[nodiscard]] std::span<const Share> operator[](Index frame) const {
    return std::span(shares_).subspan(starts_[frame], starts_[frame + 1] - starts_[frame]);
  }
  [[nodiscard]] Index frames() const { return std::ssize(starts_) - 1; }

  // Summed over all frames, counting only the Gaussians that were kept. It needs a sharpness of 1.
  [[nodiscard]] double log_likelihood() const { return log_likelihood_; }

 private:
  std::vector<Share> shares_;
  std::vector<std::size_t> starts_ = {0};
  double log_likelihood_ = 0;
};

// Sums of frames, weighted by their posteriors.
class Statistics {
 public:
  enum class Order : bool { kFirst, kSecond };

  Statistics(Index components, Index dimension, Order order);

  // Adds row i of `features` [T x D] with the posteriors of frame i, or else of frames[i].
  void Add(MatrixView features, const Posteriors& posteriors);
  void Add(MatrixView features, const Posteriors& posteriors, std::span<const int> frames);
  Statistics& operator+=(const Statistics& other);

  [[nodiscard]] const Vector& counts() const { return counts_; }                      // [C]
  [[nodiscard]] MatrixView sums() const { return sums_.leftCols(dimension_); }        // [C x D]
  [[nodiscard]] MatrixView squares() const { return squares_.leftCols(dimension_); }  // [C x D]

 private:
  Index dimension_;
  Vector counts_;
  // Rows are padded to whole vectors. There are no squares in statistics of the first order.
  Matrix sums_;
  Matrix squares_;
};

}  // namespace earmark
