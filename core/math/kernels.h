// The loops in which a request spends its time. Each is written once, and runs with the widest
// vector instructions that the processor has; Eigen is held to those that the build names.
#pragma once

#include <complex>
#include <cstdint>
#include <span>

#include "core/math/matrix.h"

namespace earmark {

// left * right.
[[nodiscard]] Matrix Product(MatrixView left, MatrixView right);

// out = left * right, and out += left * right.
void Multiply(MatrixView left, MatrixView right, MutableMatrixView out);
void MultiplyAdd(MatrixView left, MatrixView right, MutableMatrixView out);

// The natural logarithm of each value plus `floor`; the sums must be positive and finite.
[[nodiscard]] Matrix LogAbove(const Matrix& values, float floor);

// out[i] = real[i] + i * imaginary[i].
void Interleave(std::span<const float> real, const float* imaginary, std::complex<float>* out);

// Given the n-point transform Z of a + ib, for real a and b, writes the power of bins 1 ... n/2 of
// each: 4|A[k]|² = |Z[k] + Z*[n-k]|² and 4|B[k]|² = |Z[k] - Z*[n-k]|². n is a multiple of 32.
void SplitPower(std::span<const std::complex<float>> transform, float* first, float* second);

// Σ_i weights[i] * row i, of rows that are whole vectors long. Each row of `table` holds two of
// them, interleaved, and is not read if both weigh nothing.
[[nodiscard]] Vector SumBytePairs(const MatrixOf<std::int8_t>& table,
                                  const Eigen::VectorX<std::int16_t>& weights);

// Eigen's rowwise() and colwise() take several times as long over rows as short as a frame.
[[nodiscard]] Vector RowSums(const Matrix& matrix);
[[nodiscard]] RowVector ColumnMeans(MatrixView matrix);
void SubtractFromRows(const RowVector& offset, Matrix& matrix);

}  // namespace earmark
