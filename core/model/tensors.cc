#include "core/model/tensors.h"

#include <bit>
#include <cstring>
#include <string>

#include "core/math/symmetric.h"

namespace earmark {
namespace {

static_assert(std::endian::native == std::endian::little);

template <typename Scalar>
std::string ToBytes(MatrixView matrix) {
  const MatrixOf<Scalar> values = matrix.cast<Scalar>();
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Scalar)};
}

// Empty if the bytes do not fill the shape.
template <typename Scalar>
Matrix FromBytes(const std::string& bytes, std::uint32_t rows, std::uint32_t cols) {
  if (bytes.empty() || bytes.size() % sizeof(Scalar) != 0 ||
      bytes.size() / sizeof(Scalar) != std::uint64_t{rows} * cols) {
    return {};
  }
  MatrixOf<Scalar> values(rows, cols);
  std::memcpy(static_cast<void*>(values.data()), bytes.data(), bytes.size());
  return values.template cast<float>();
}

}  // namespace

stored::Tensor ToTensor(MatrixView matrix, Precision precision) {
  stored::Tensor tensor;
  tensor.set_rows(matrix.rows());
  tensor.set_cols(matrix.cols());
  if (precision == Precision::kHalf) {
    tensor.set_float16(ToBytes<Eigen::half>(matrix));
  } else {
    tensor.set_float32(ToBytes<float>(matrix));
  }
  return tensor;
}

absl::StatusOr<Matrix> ReadMatrix(std::string_view field, const stored::Tensor& tensor, Index rows,
                                  Index cols) {
  if ((rows != kAnyExtent && tensor.rows() != rows) ||
      (cols != kAnyExtent && tensor.cols() != cols)) {
    return Error(kInvalidModel, "{} is {} x {}, which does not fit the rest", field, tensor.rows(),
                 tensor.cols());
  }
  Matrix matrix = tensor.has_float16()
                      ? FromBytes<Eigen::half>(tensor.float16(), tensor.rows(), tensor.cols())
                      : FromBytes<float>(tensor.float32(), tensor.rows(), tensor.cols());
  if (matrix.size() == 0) return Error(kInvalidModel, "{} lacks its values", field);
  if (!AllFinite(Flat(matrix)))
    return Error(kInvalidModel, "{} has a value that is not finite", field);
  constexpr float kLargest = 1e8;  // Far past any that is fitted. Products of more would overflow.
  if (matrix.cwiseAbs().maxCoeff() > kLargest) {
    return Error(kInvalidModel, "{} has a value beyond {}", field, kLargest);
  }
  return matrix;
}

absl::StatusOr<Vector> ReadVector(std::string_view field, const stored::Tensor& tensor,
                                  Index size) {
  ASSIGN_OR_RETURN(const Matrix row, ReadMatrix(field, tensor, 1, size));
  return Vector(Flat(row));
}

stored::ByteMatrix ToStored(const ByteMatrix& matrix) {
  const ByteMatrix::Bytes bytes = matrix.bytes();
  stored::ByteMatrix result;
  result.set_values(bytes.data(), bytes.size());
  *result.mutable_row_scales() = ToTensor(matrix.row_scales().transpose());
  *result.mutable_column_scales() = ToTensor(matrix.column_scales().transpose());
  return result;
}

absl::StatusOr<ByteMatrix> ReadByteMatrix(std::string_view field, const stored::ByteMatrix& matrix,
                                          Index rows) {
  ASSIGN_OR_RETURN(const Vector row_scales, ReadVector(field, matrix.row_scales(), rows));
  ASSIGN_OR_RETURN(const Vector column_scales,
                   ReadVector(field, matrix.column_scales(), kAnyExtent));
  if (std::ssize(matrix.values()) != rows * column_scales.size()) {
    return Error(kInvalidModel, "{} lacks its values", field);
  }
  const auto* bytes = reinterpret_cast<const std::int8_t*>(matrix.values().data());
  return ByteMatrix(ByteMatrix::Bytes::Map(bytes, rows, column_scales.size()), row_scales,
                    column_scales);
}

stored::Gaussian ToStored(const Gaussian& gaussian, Precision covariance_precision) {
  stored::Gaussian result;
  *result.mutable_mean() = ToTensor(gaussian.mean.cast<float>().transpose());
  *result.mutable_covariance() =
      ToTensor(Pack(gaussian.covariance.cast<float>()).transpose(), covariance_precision);
  return result;
}

absl::StatusOr<Gaussian> ReadGaussian(std::string_view field, const stored::Gaussian& gaussian,
                                      Index dimension) {
  ASSIGN_OR_RETURN(const Vector mean, ReadVector(field, gaussian.mean(), dimension));
  ASSIGN_OR_RETURN(const Vector packed,
                   ReadVector(field, gaussian.covariance(), PackedSize(mean.size())));
  return Gaussian{.mean = mean.cast<double>(),
                  .covariance = Unpack(packed, mean.size()).cast<double>()};
}

}  // namespace earmark
