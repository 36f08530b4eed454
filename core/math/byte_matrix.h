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

  // Σ_i weights[i] * row i, with the weights rounded to 16 bits.
  [[nodiscard]] Vector WeightedRowSum(VectorView weights) const;

  [[nodiscard]] Matrix Rows(Index first, Index count) const;

  [[nodiscard]] Index rows() const { return row_scales_.size(); }
  [[nodiscard]] Index cols() const { return column_scales_.size(); }
  [[nodiscard]] Bytes bytes() const { return BytesOf(0, rows()); }
  [[nodiscard]] const Vector& row_scales() const { return row_scales_; }
  [[nodiscard]] const Vector& column_scales() const { return column_scales_; }

 private:
  [[nodiscard]] Bytes BytesOf(Index first, Index count) const;

  Bytes pairs_;  // Two rows in one, interleaved, with zeros up to a whole number of vectors.
  Vector row_scales_;
  Vector column_scales_;
};

}  // namespace earmark
