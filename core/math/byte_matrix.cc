#include "core/math/byte_matrix.h"

#include <algorithm>
#include <utility>

#include "core/math/kernels.h"
#include "core/math/simd.h"

namespace earmark {

// The columns are brought to one size first, and then each row's largest value to 127.
ByteMatrix::ByteMatrix(const Matrix& values)
    : padded_(Bytes::Zero(values.rows(), PaddedToVectors(values.cols()))),
      row_scales_(values.rows()) {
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
    padded_.row(i).head(cols()) = row.cast<std::int8_t>();
  }
}

ByteMatrix::ByteMatrix(const Eigen::Ref<const Bytes>& bytes, Vector row_scales,
                       Vector column_scales)
    : padded_(Bytes::Zero(bytes.rows(), PaddedToVectors(bytes.cols()))),
      row_scales_(std::move(row_scales)),
      column_scales_(std::move(column_scales)) {
  padded_.leftCols(cols()) = bytes;
}

Vector ByteMatrix::WeightedRowSum(VectorView weights) const {
  return SumByteRows(padded_, weights.cwiseProduct(row_scales_))
      .head(cols())
      .cwiseProduct(column_scales_);
}

Matrix ByteMatrix::Rows(Index first, Index count) const {
  return row_scales_.segment(first, count).asDiagonal() *
         padded_.block(first, 0, count, cols()).cast<float>() * column_scales_.asDiagonal();
}

}  // namespace earmark
