#include "core/math/moments.h"

#include <algorithm>
#include <cmath>

#include "core/math/kernels.h"

namespace earmark {

void Moments::Add(const Matrix& samples, double weight) {
  if (samples.rows() == 0) return;
  if (origin_.size() == 0) {
    origin_ = ColumnMeans(samples);
    sum_.setZero(samples.cols());
    squares_.setZero(samples.cols(), samples.cols());
  }
  const Matrix shifted = samples.rowwise() - origin_;
  weight_ += weight * static_cast<double>(samples.rows());
  sum_ += weight * shifted.cast<double>().colwise().sum();
  squares_ += weight * Product(Matrix(shifted.transpose()), shifted).cast<double>();
}

Gaussian Moments::Fit() const {
  const VectorD shift = sum_ / weight_;
  return {.mean = origin_.transpose().cast<double>() + shift,
          .covariance = squares_ / weight_ - shift * shift.transpose()};
}

Gaussian FitGaussian(const Matrix& samples) {
  const Matrix centred = samples.rowwise() - samples.colwise().mean().eval();
  return {
      .mean = samples.cast<double>().colwise().mean(),
      .covariance = Product(Matrix(centred.transpose()), centred).cast<double>() / samples.rows()};
}

Gaussian Pool(const std::vector<Gaussian>& parts) {
  const Index dimension = parts.front().mean.size();
  const double share = 1.0 / static_cast<double>(parts.size());
  Gaussian pooled{.mean = VectorD::Zero(dimension),
                  .covariance = MatrixD::Zero(dimension, dimension)};
  for (const Gaussian& part : parts) pooled.mean += share * part.mean;
  for (const Gaussian& part : parts) {
    const VectorD shift = part.mean - pooled.mean;
    pooled.covariance += share * (part.covariance + shift * shift.transpose());
  }
  return pooled;
}

Matrix Stack(const std::vector<Vector>& rows) {
  Matrix stacked(std::ssize(rows), rows.empty() ? 0 : rows.front().size());
  for (Index i = 0; i < stacked.rows(); ++i) stacked.row(i) = rows[i];
  return stacked;
}

Matrix Stack(const std::vector<Matrix>& blocks) {
  Index rows = 0;
  Index cols = 0;
  for (const Matrix& block : blocks) {
    rows += block.rows();
    cols = std::max(cols, block.cols());
  }
  Matrix stacked(rows, cols);
  float* next = stacked.data();
  for (const Matrix& block : blocks) next = std::copy_n(block.data(), block.size(), next);
  return stacked;
}

Vector MovingMean(const Vector& values, Index reach) {
  Vector means(values.size());
  for (Index i = 0; i < values.size(); ++i) {
    const Index first = std::max<Index>(0, i - reach);
    means[i] = values.segment(first, std::min(values.size(), i + reach + 1) - first).mean();
  }
  return means;
}

float Quantile(Vector values, double share) {
  const Index rank = std::lround(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.data(), values.data() + rank, values.data() + values.size());
  return values[rank];
}

}  // namespace earmark
