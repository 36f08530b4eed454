#pragma once

#include <vector>

#include "core/math/matrix.h"

namespace earmark {

struct Gaussian {
  VectorD mean;        // [R]
  MatrixD covariance;  // [R x R]
};

// Sums from which a Gaussian follows, for samples that are too many to hold.
class Moments {
 public:
  // Samples are rows, and each counts `weight` times.
  void Add(const Matrix& samples, double weight = 1);
  [[nodiscard]] Gaussian Fit() const;

 private:
  RowVector origin_;  // Near the mean, so that no large square is taken from another.
  double weight_ = 0;
  VectorD sum_;
  MatrixD squares_;
};

// Samples are rows.
[[nodiscard]] Gaussian FitGaussian(const Matrix& samples);

// The mean and covariance of an even mixture of `parts`, of which there is at least one.
[[nodiscard]] Gaussian Pool(const std::vector<Gaussian>& parts);

// The vectors as the rows of a matrix, and the matrices one below another.
[[nodiscard]] Matrix Stack(const std::vector<Vector>& rows);
[[nodiscard]] Matrix Stack(const std::vector<Matrix>& blocks);

// For each value, the mean of those within `reach` places of it.
[[nodiscard]] Vector MovingMean(const Vector& values, Index reach);

// The value below which `share` of the values lie. There must be at least one.
[[nodiscard]] float Quantile(Vector values, double share);

}  // namespace earmark
