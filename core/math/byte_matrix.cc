#include "core/math/byte_matrix.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/math/kernels.h"
#include "core/math/simd.h"

namespace earmark {

namespace {

ByteMatrix::Bytes BlankPairs(Index rows, Index cols) {
  return ByteMatrix::Bytes::Zero((rows + 1) / 2, 2 * PaddedToVectors(cols));
}

auto RowIn(auto& pairs, Index row, Index cols) {
  return Eigen::RowVectorX<std::int8_t>::Map(&pairs(row / 2, row % 2), cols,
                                             Eigen::InnerStride<2>());
}

}  // namespace

// The columns are brought to one size first, and then each row's largest value to 127.
ByteMatrix::ByteMatrix(const Matrix& values)
    : pairs_(BlankPairs(values.rows(), values.cols())), row_scales_(values.rows()) {
  constexpr float kTiny = 1e-15F;
  RowVector row = RowVector::Zero(values.cols());
  for (Index i = 0; i < values.rows(); ++i) {
    row += values.row(i).cwiseAbs2() / std::max(values.row(i).squaredNorm(), kTiny);
  }
  column_scales_ = row.cwiseSqrt().cwiseMax(kTiny);
  const RowVector column_gains = column_scales_.cwiseInverse();
  for (Index i = 0; i < values.rows(); ++i) {
    row = values.row(i).cwiseProduct(column_gains);
    row_scales_[i] = std::max(row.cwiseAbs().maxCoeff(), kTiny) / 127;
    row = (row / row_scales_[i]).array().rint();
    if (!AllFinite(row)) {  // It cannot be cast, so the scale carries the NaN into every sum.
      row_scales_[i] = std::numeric_limits<float>::quiet_NaN();
      continue;
    }
    RowIn(pairs_, i, cols()) = row.cast<std::int8_t>();
  }
}

ByteMatrix::ByteMatrix(const Eigen::Ref<const Bytes>& bytes, Vector row_scales,
                       Vector column_scales)
    : pairs_(BlankPairs(bytes.rows(), bytes.cols())),
      row_scales_(std::move(row_scales)),
      column_scales_(std::move(column_scales)) {
  for (Index i = 0; i < rows(); ++i) RowIn(pairs_, i, cols()) = bytes.row(i);
}

Vector ByteMatrix::WeightedRowSum(VectorView weights) const {
  Vector scaled = weights.cwiseProduct(row_scales_);
  if (!AllFinite(scaled)) return Vector::Constant(cols(), std::numeric_limits<float>::quiet_NaN());
  const float step = std::max(scaled.cwiseAbs().maxCoeff(), 1e-30F) / INT16_MAX;
  scaled = (scaled / step).array().rint();
  auto rounded = Eigen::VectorX<std::int16_t>::Zero(2 * pairs_.rows()).eval();
  rounded.head(rows()) = scaled.cast<std::int16_t>();
  return step * SumBytePairs(pairs_, rounded).head(cols()).cwiseProduct(column_scales_);
}

ByteMatrix::Bytes ByteMatrix::BytesOf(Index first, Index count) const {
  Bytes bytes(count, cols());
  for (Index i = 0; i < count; ++i) bytes.row(i) = RowIn(pairs_, first + i, cols());
  return bytes;
}

Matrix ByteMatrix::Rows(Index first, Index count) const {
  return row_scales_.segment(first, count).asDiagonal() * BytesOf(first, count).cast<float>() *
         column_scales_.asDiagonal();
}

}  // namespace earmark
