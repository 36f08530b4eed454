#pragma once

#include <cstdint>

#include "core/math/matrix.h"

namespace earmark {

// A constant matrix at one byte a value, for tables so large that reading them is the cost: in
// bytes, an extractor's tables stay in the processor's cache. Value (i, j) is
// row_scales[i] * column_scales[j] * bytes(i, j), good to about 1% of a typical one.
class ByteMatrix {
 public:
  using Bytes = MatrixOf<std::int8_t>;

  ByteMatrix() = default;
  explicit ByteMatrix(const Matrix& values);
  ByteMatrix(const Eigen::Ref<const Bytes>& bytes, Vector row_scales, Vector column_scales);

  // Σ_i weights[i] * row i. Rows of zero weight are not read.
  [[nodiscard]] Vector WeightedRowSum(VectorView weights) const;

  [[nodiscard]] Matrix Rows(Index first, Index count) const;

  [[nodiscard]] Index rows() const { return row_scales_.size(); }
  [[nodiscard]] Index cols() const { return column_scales_.size(); }
  [[nodiscard]] Eigen::Ref<const Bytes> bytes() const { return padded_.leftCols(cols()); }
  [[nodiscard]] const Vector& row_scales() const { return row_scales_; }
  [[nodiscard]] const Vector& column_scales() const { return column_scales_; }

 private:
  Bytes padded_;  // Rows end in zeros up to a whole number of vectors.
  Vector row_scales_;
  Vector column_scales_;
};

}  // namespace earmark
