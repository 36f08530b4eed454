#include "core/math/kernels.h"

#include <algorithm>
#include <array>

#include "core/math/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/math/kernels.cc"
// clang-format off: the order is Highway's.
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <hwy/contrib/math/math-inl.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace earmark::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;
using Vec = hn::Vec<Floats>;
constexpr Floats kFloats;
constexpr Index kLanes = hn::MaxLanes(kFloats);

// A tile of the product stays in registers: 24 of AVX-512's 32, or 12 of AVX2's 16.
constexpr int kTileRows = 6;
constexpr int kTileVectors = kLanes == kMaxLanes ? 4 : 2;
// So many rows of the right-hand side, one tile wide, fit in the first-level cache.
constexpr Index kDepth = 144;

struct Tile {
  const float* left;
  const float* right;  // Packed: [depth x vectors * kLanes].
  float* out;
  Index left_stride, out_stride, depth, cols;
  bool add;
};

template <int kRows, int kVectors>
HWY_INLINE void MultiplyTile(const Tile& tile) {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): std::array would drop the vectors' attributes.
  Vec sums[kRows][kVectors];
#pragma GCC unroll 24
  for (int i = 0; i < kRows * kVectors; ++i) sums[i / kVectors][i % kVectors] = hn::Zero(kFloats);
  for (Index k = 0; k < tile.depth; ++k) {
#pragma GCC unroll 6
    for (int r = 0; r < kRows; ++r) {
      const Vec left = hn::Set(kFloats, tile.left[r * tile.left_stride + k]);
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v) {
        const Vec right = hn::Load(kFloats, tile.right + (k * kVectors + v) * kLanes);
        sums[r][v] = hn::MulAdd(left, right, sums[r][v]);
      }
    }
  }
#pragma GCC unroll 24
  for (int i = 0; i < kRows * kVectors; ++i) {
    const Index col = i % kVectors * kLanes;
    float* out = tile.out + i / kVectors * tile.out_stride + col;
    const Vec sum = sums[i / kVectors][i % kVectors];
    if (col + kLanes <= tile.cols) {
      hn::StoreU(tile.add ? hn::Add(sum, hn::LoadU(kFloats, out)) : sum, kFloats, out);
    } else {
      const auto inside = hn::FirstN(kFloats, tile.cols - col);
      const Vec total = tile.add ? hn::Add(sum, hn::MaskedLoad(inside, kFloats, out)) : sum;
      hn::BlendedStore(total, inside, kFloats, out);
    }
  }
}

// All rows of one panel of columns, with the narrowest tile that covers it.
template <int kVectors>
void MultiplyPanel(Tile tile, Index rows, const float* right, Index right_stride) {
  if constexpr (kVectors > 1) {
    if (tile.cols <= (kVectors - 1) * kLanes) {
      MultiplyPanel<kVectors - 1>(tile, rows, right, right_stride);
      return;
    }
  }
  HWY_ALIGN std::array<float, kDepth * kVectors * kLanes> packed;
  for (Index k = 0; k < tile.depth; ++k) {
#pragma GCC unroll 4
    for (Index v = 0; v < kVectors; ++v) {
      const auto inside = hn::FirstN(kFloats, std::min(kLanes, tile.cols - v * kLanes));
      hn::Store(hn::MaskedLoad(inside, kFloats, right + k * right_stride + v * kLanes), kFloats,
                packed.data() + (k * kVectors + v) * kLanes);
    }
  }
  tile.right = packed.data();
  while (rows > 0) {
    const Index done = rows >= kTileRows ? kTileRows : 1;
    done == 1 ? MultiplyTile<1, kVectors>(tile) : MultiplyTile<kTileRows, kVectors>(tile);
    tile.left += done * tile.left_stride;
    tile.out += done * tile.out_stride;
    rows -= done;
  }
}

void MultiplyKernel(const MatrixView& left, const MatrixView& right, MutableMatrixView& out,
                    bool add) {
  constexpr Index kPanelCols = kTileVectors * kLanes;
  for (Index k = 0; k < left.cols(); k += kDepth) {
    for (Index col = 0; col < right.cols(); col += kPanelCols) {
      const Tile tile{.left = left.data() + k,
                      .out = out.data() + col,
                      .left_stride = left.outerStride(),
                      .out_stride = out.outerStride(),
                      .depth = std::min(kDepth, left.cols() - k),
                      .cols = std::min(kPanelCols, right.cols() - col),
                      .add = add || k > 0};
      MultiplyPanel<kTileVectors>(tile, left.rows(), right.data() + k * right.outerStride() + col,
                                  right.outerStride());
    }
  }
}

void LogAboveKernel(const float* values, Index count, float floor, float* out) {
  const Vec raise = hn::Set(kFloats, floor);
  Index i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    hn::StoreU(hn::Log(kFloats, hn::Add(hn::LoadU(kFloats, values + i), raise)), kFloats, out + i);
  }
  for (; i < count; ++i) out[i] = std::log(values[i] + floor);
}

void InterleaveKernel(const float* real, const float* imaginary, Index count, float* out) {
  Index i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    hn::StoreInterleaved2(hn::LoadU(kFloats, real + i), hn::LoadU(kFloats, imaginary + i), kFloats,
                          out + 2 * i);
  }
  for (; i < count; ++i) {
    out[2 * i] = real[i];
    out[2 * i + 1] = imaginary[i];
  }
}

HWY_INLINE Vec Norm(Vec real, Vec imaginary) {
  return hn::MulAdd(real, real, hn::Mul(imaginary, imaginary));
}

void SplitPowerKernel(const float* transform, Index size, float* first, float* second) {
  for (Index k = 1; k <= size / 2; k += kLanes) {
    Vec real, imaginary, mirror_real, mirror_imaginary;  // NOLINT(readability-isolate-declaration)
    hn::LoadInterleaved2(kFloats, transform + 2 * k, real, imaginary);
    hn::LoadInterleaved2(kFloats, transform + 2 * (size - k - kLanes + 1), mirror_real,
                         mirror_imaginary);
    mirror_real = hn::Reverse(kFloats, mirror_real);
    mirror_imaginary = hn::Reverse(kFloats, mirror_imaginary);
    hn::StoreU(Norm(hn::Add(real, mirror_real), hn::Sub(imaginary, mirror_imaginary)), kFloats,
               first + k - 1);
    hn::StoreU(Norm(hn::Sub(real, mirror_real), hn::Add(imaginary, mirror_imaginary)), kFloats,
               second + k - 1);
  }
}

// Several rows at a time, so that the sum is loaded and stored once for all of them.
void SumByteRowsKernel(const MatrixOf<std::int8_t>& table, const float* weights, float* sum) {
  constexpr Index kGroup = 8;
  constexpr Index kCacheLine = 64;
  constexpr Index kLongRow = 4096;
  constexpr hn::Rebind<std::int8_t, Floats> kBytes;
  constexpr hn::Rebind<std::int32_t, Floats> kIntegers;
  const Index cols = table.cols();
  for (Index next = 0; next < table.rows();) {
    std::array<const std::int8_t*, kGroup> rows{};
    rows.fill(table.data());
    std::array<float, kGroup> factors{};
    for (int filled = 0; filled < kGroup && next < table.rows(); ++next) {
      if (weights[next] == 0) continue;
      rows[filled] = table.data() + next * cols;
      factors[filled++] = weights[next];
    }
    // The processor foresees long rows by itself, but not short ones read side by side.
    const Index ahead = (next + 2 * kGroup) * cols;
    const bool fetch = cols < kLongRow && ahead + kGroup * cols <= table.size();
    for (Index col = 0; col < cols; col += kLanes) {
      for (Index line = 0; fetch && line < kGroup * kLanes; line += kCacheLine) {
        __builtin_prefetch(table.data() + ahead + kGroup * col + line);
      }
      Vec total = hn::LoadU(kFloats, sum + col);
#pragma GCC unroll 8
      for (int i = 0; i < kGroup; ++i) {
        const Vec values =
            hn::ConvertTo(kFloats, hn::PromoteTo(kIntegers, hn::LoadU(kBytes, rows[i] + col)));
        total = hn::MulAdd(hn::Set(kFloats, factors[i]), values, total);
      }
      hn::StoreU(total, kFloats, sum + col);
    }
  }
}

}  // namespace
}  // namespace earmark::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace earmark {

HWY_EXPORT(MultiplyKernel);
HWY_EXPORT(LogAboveKernel);
HWY_EXPORT(InterleaveKernel);
HWY_EXPORT(SplitPowerKernel);
HWY_EXPORT(SumByteRowsKernel);

Matrix Product(MatrixView left, MatrixView right) {
  Matrix out(left.rows(), right.cols());
  Multiply(left, right, out);
  return out;
}

void Multiply(MatrixView left, MatrixView right, MutableMatrixView out) {
  HWY_DYNAMIC_DISPATCH(MultiplyKernel)(left, right, out, false);
}

void MultiplyAdd(MatrixView left, MatrixView right, MutableMatrixView out) {
  HWY_DYNAMIC_DISPATCH(MultiplyKernel)(left, right, out, true);
}

Matrix LogAbove(const Matrix& values, float floor) {
  Matrix logs(values.rows(), values.cols());
  HWY_DYNAMIC_DISPATCH(LogAboveKernel)(values.data(), values.size(), floor, logs.data());
  return logs;
}

void Interleave(std::span<const float> real, const float* imaginary, std::complex<float>* out) {
  HWY_DYNAMIC_DISPATCH(InterleaveKernel)(real.data(), imaginary, std::ssize(real),
                                         reinterpret_cast<float*>(out));
}

void SplitPower(std::span<const std::complex<float>> transform, float* first, float* second) {
  HWY_DYNAMIC_DISPATCH(SplitPowerKernel)(reinterpret_cast<const float*>(transform.data()),
                                         std::ssize(transform), first, second);
}

Vector SumByteRows(const MatrixOf<std::int8_t>& table, const Vector& weights) {
  Vector sum = Vector::Zero(table.cols());
  HWY_DYNAMIC_DISPATCH(SumByteRowsKernel)(table, weights.data(), sum.data());
  return sum;
}

Vector RowSums(const Matrix& matrix) {
  return Flat(Product(matrix, Matrix::Ones(matrix.cols(), 1)));
}

RowVector ColumnMeans(MatrixView matrix) {
  return Product(Matrix::Constant(1, matrix.rows(), 1 / static_cast<float>(matrix.rows())), matrix);
}

void SubtractFromRows(const RowVector& offset, Matrix& matrix) {
  MultiplyAdd(Matrix::Constant(matrix.rows(), 1, -1), offset, matrix);
}

}  // namespace earmark
#endif
