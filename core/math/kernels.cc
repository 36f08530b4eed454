#include "core/math/kernels.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numbers>

#include "core/math/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/math/kernels.cc"
// clang-format off: the order is Highway's.
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include "core/math/load_first-inl.h"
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
      const Vec total = tile.add ? hn::Add(sum, LoadFirst(kFloats, out, tile.cols - col)) : sum;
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
      const float* from = right + k * right_stride + v * kLanes;
      const Index left_over = tile.cols - v * kLanes;
      const Vec values =
          left_over >= kLanes ? hn::LoadU(kFloats, from) : LoadFirst(kFloats, from, left_over);
      hn::Store(values, kFloats, packed.data() + (k * kVectors + v) * kLanes);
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

// Good to 1e-6, and quicker than Highway's, which divides. With value = 2^e (1 + x) and 1 + x
// within a factor of √2 of 1, it is e log 2 plus a least-squares polynomial in x.
HWY_INLINE Vec QuickLog(Vec value) {
  constexpr std::array kTerms{0.11449083F, -0.18779208F, 0.20673835F, -0.2489812F,
                              0.33298955F, -0.50001447F, 1.00000414F};
  constexpr hn::Rebind<std::int32_t, Floats> kIntegers;
  const auto bits = hn::BitCast(kIntegers, value);
  const auto lowest = hn::BitCast(kIntegers, hn::Set(kFloats, std::numbers::sqrt2_v<float> / 2));
  const auto exponent = hn::ShiftRight<23>(hn::Sub(bits, lowest));
  const Vec x = hn::Sub(hn::BitCast(kFloats, hn::Sub(bits, hn::ShiftLeft<23>(exponent))),
                        hn::Set(kFloats, 1));
  Vec sum = hn::Set(kFloats, kTerms[0]);
#pragma GCC unroll 6
  for (std::size_t i = 1; i < kTerms.size(); ++i)
    sum = hn::MulAdd(sum, x, hn::Set(kFloats, kTerms[i]));
  return hn::MulAdd(hn::ConvertTo(kFloats, exponent), hn::Set(kFloats, std::numbers::ln2_v<float>),
                    hn::Mul(sum, x));
}

void LogAboveKernel(const float* values, Index count, float floor, float* out) {
  const Vec raise = hn::Set(kFloats, floor);
  Index i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    hn::StoreU(QuickLog(hn::Add(hn::LoadU(kFloats, values + i), raise)), kFloats, out + i);
  }
  for (; i < count; ++i) out[i] = std::log(values[i] + floor);
}

void RowSumsKernel(const Matrix& matrix, float* sums) {
  const Index last = (matrix.cols() - 1) / kLanes * kLanes;
  for (Index row = 0; row < matrix.rows(); ++row) {
    const float* values = &matrix(row, 0);
    Vec sum = LoadFirst(kFloats, values + last, matrix.cols() - last);
    for (Index i = 0; i < last; i += kLanes) sum = hn::Add(sum, hn::LoadU(kFloats, values + i));
    sums[row] = hn::GetLane(hn::SumOfLanes(kFloats, sum));
  }
}

// to[row] += factor * from[row]. With a stride of 0, one row stands for all.
void AddRowsKernel(const float* from, Index from_stride, float factor, float* to, Index to_stride,
                   Index rows, Index cols) {
  const Index whole = cols / kLanes * kLanes;
  for (Index row = 0; row < rows; ++row, from += from_stride, to += to_stride) {
    for (Index i = 0; i < whole; i += kLanes) {
      hn::StoreU(hn::MulAdd(hn::Set(kFloats, factor), hn::LoadU(kFloats, from + i),
                            hn::LoadU(kFloats, to + i)),
                 kFloats, to + i);
    }
    for (Index i = whole; i < cols; ++i) to[i] += factor * from[i];
  }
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

// One instruction multiplies two neighbouring bytes by their weights and adds the products. Several
// rows go at a time, so that the sum is loaded and stored once for all of them.
void SumBytePairsKernel(const MatrixOf<std::int8_t>& table, const std::int16_t* weights,
                        float* sum) {
  constexpr Index kGroup = 8;
  constexpr Index kCacheLine = 64;
  constexpr Index kLongRow = 4096;
  constexpr hn::Repartition<std::int16_t, Floats> kShorts;
  constexpr hn::Rebind<std::int8_t, decltype(kShorts)> kBytes;
  constexpr hn::Rebind<std::int32_t, Floats> kIntegers;
  const Index width = table.cols();
  for (Index next = 0; next < table.rows();) {
    std::array<const std::int8_t*, kGroup> rows{};
    rows.fill(table.data());
    std::array<std::int32_t, kGroup> pairs{};
    for (int filled = 0; filled < kGroup && next < table.rows(); ++next) {
      std::memcpy(&pairs[filled], weights + 2 * next, sizeof(std::int32_t));
      if (pairs[filled] != 0) rows[filled++] = table.data() + next * width;
    }
    // The processor foresees long rows by itself, but not short ones read side by side.
    const Index ahead = (next + kGroup) * width;
    const bool fetch = width < kLongRow && ahead + kGroup * width <= table.size();
    for (Index byte = 0; byte < width; byte += 2 * kLanes) {
      for (Index line = 0; fetch && line < kGroup * 2 * kLanes; line += kCacheLine) {
        __builtin_prefetch(table.data() + ahead + kGroup * byte + line);
      }
      auto total = hn::Zero(kIntegers);
      auto spare = hn::Zero(kIntegers);
#pragma GCC unroll 8
      for (int i = 0; i < kGroup; ++i) {
        total = hn::ReorderWidenMulAccumulate(
            kIntegers, hn::PromoteTo(kShorts, hn::LoadU(kBytes, rows[i] + byte)),
            hn::BitCast(kShorts, hn::Set(kIntegers, pairs[i])), total, spare);
      }
      const Vec added = hn::ConvertTo(kFloats, hn::RearrangeToOddPlusEven(total, spare));
      hn::StoreU(hn::Add(added, hn::LoadU(kFloats, sum + byte / 2)), kFloats, sum + byte / 2);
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
HWY_EXPORT(RowSumsKernel);
HWY_EXPORT(AddRowsKernel);
HWY_EXPORT(InterleaveKernel);
HWY_EXPORT(SplitPowerKernel);
HWY_EXPORT(SumBytePairsKernel);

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

Vector SumBytePairs(const MatrixOf<std::int8_t>& table,
                    const Eigen::VectorX<std::int16_t>& weights) {
  Vector sum = Vector::Zero(table.cols() / 2);
  HWY_DYNAMIC_DISPATCH(SumBytePairsKernel)(table, weights.data(), sum.data());
  return sum;
}

Vector RowSums(const Matrix& matrix) {
  Vector sums(matrix.rows());
  HWY_DYNAMIC_DISPATCH(RowSumsKernel)(matrix, sums.data());
  return sums;
}

RowVector ColumnMeans(MatrixView matrix) {
  RowVector means = RowVector::Zero(matrix.cols());
  HWY_DYNAMIC_DISPATCH(AddRowsKernel)(matrix.data(), matrix.outerStride(),
                                      1 / static_cast<float>(matrix.rows()), means.data(), 0,
                                      matrix.rows(), matrix.cols());
  return means;
}

void SubtractFromRows(const RowVector& offset, Matrix& matrix) {
  HWY_DYNAMIC_DISPATCH(AddRowsKernel)(offset.data(), 0, -1, matrix.data(), matrix.cols(),
                                      matrix.rows(), matrix.cols());
}

}  // namespace earmark
#endif
