// Matrices and Gaussians in their stored form. Reading checks the shape, and that every value is
// finite; `field` names the place in an error.
#pragma once

#include <string_view>

#include "core/base/status.h"
#include "core/math/byte_matrix.h"
#include "core/math/moments.h"
#include "earmark/format/v1/model.pb.h"

namespace earmark {

namespace stored = format::v1;

inline constexpr Reason kInvalidModel{absl::StatusCode::kDataLoss, "INVALID_MODEL"};

enum class Precision : bool { kHalf, kSingle };

// Of a voice's vector. The work of fitting and loading grows with its cube.
inline constexpr Index kLargestDimension = 2048;

// In place of an extent: any from 1 up.
inline constexpr Index kAnyExtent = -1;

[[nodiscard]] stored::Tensor ToTensor(MatrixView matrix, Precision precision = Precision::kSingle);
absl::StatusOr<Matrix> ReadMatrix(std::string_view field, const stored::Tensor& tensor, Index rows,
                                  Index cols);
absl::StatusOr<Vector> ReadVector(std::string_view field, const stored::Tensor& tensor, Index size);

[[nodiscard]] stored::ByteMatrix ToStored(const ByteMatrix& matrix);
absl::StatusOr<ByteMatrix> ReadByteMatrix(std::string_view field, const stored::ByteMatrix& matrix,
                                          Index rows);

[[nodiscard]] stored::Gaussian ToStored(const Gaussian& gaussian, Precision covariance_precision);
absl::StatusOr<Gaussian> ReadGaussian(std::string_view field, const stored::Gaussian& gaussian,
                                      Index dimension);

}  // namespace earmark
