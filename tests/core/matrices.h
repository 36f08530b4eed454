// Seeded matrices, and the comparison of a fast result with a plain one.
#pragma once

#include <cstdint>

#include <gtest/gtest.h>

#include "core/base/random.h"
#include "core/math/matrix.h"
#include "core/math/simd.h"

// clang-format off: core/math/simd.h sets which targets there are.
#include <hwy/targets.h>
// clang-format on

namespace earmark {

// Of standard normal values.
template <typename Result = Matrix>
[[nodiscard]] Result Normal(Index rows, Index cols, Random& random) {
  Result result(rows, cols);
  for (Index i = 0; i < result.size(); ++i) result.data()[i] = random.Normal();
  return result;
}

template <typename Values>
[[nodiscard]] MatrixD Doubles(const Values& values) {
  return values.template cast<double>();
}

// The size of the difference, as a share of the size of `expected`. NaN if the shapes differ.
template <typename Actual, typename Expected>
[[nodiscard]] double RelativeError(const Actual& actual, const Expected& expected) {
  if (actual.rows() != expected.rows() || actual.cols() != expected.cols()) return NAN;
  return (Doubles(actual) - Doubles(expected)).norm() / Doubles(expected).norm();
}

// Runs a test once with each instruction set that the kernels are built for and the processor has.
class InstructionSetTest : public testing::TestWithParam<std::int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

}  // namespace earmark

#define ON_EVERY_INSTRUCTION_SET(suite)                                                       \
  INSTANTIATE_TEST_SUITE_P(On, suite, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()), \
                           [](const auto& test) { return hwy::TargetName(test.param); })
