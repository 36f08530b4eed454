#include <cmath>
#include <complex>
#include <ranges>
#include <vector>

#include "core/math/byte_matrix.h"
#include "core/math/kernels.h"
#include "core/math/moments.h"
#include "core/math/network_estimator.h"
#include "core/math/regression.h"
#include "core/math/symmetric.h"
#include "tests/core/matrices.h"

namespace earmark {
namespace {

using KernelTest = InstructionSetTest;
ON_EVERY_INSTRUCTION_SET(KernelTest);

// The sizes lie on both sides of a vector, a tile and a packed panel.
TEST_P(KernelTest, ProductAgreesWithEigen) {
  Random random(1);
  for (const Index rows : {1, 6, 13}) {
    for (const Index depth : {1, 7, 144, 145}) {
      for (const Index cols : {1, 8, 15, 17, 33, 64, 65}) {
        const Matrix left = Normal(rows, depth, random);
        const Matrix right = Normal(depth, cols, random);
        EXPECT_LT(RelativeError(Product(left, right), Doubles(left) * Doubles(right)), 1e-4)
            << rows << " x " << depth << " x " << cols;
      }
    }
  }
}

TEST_P(KernelTest, ProductOfBlocksLeavesTheirSurroundingsAlone) {
  Random random(2);
  const Matrix left = Normal(9, 160, random);
  const Matrix right = Normal(160, 40, random);
  Matrix out = Normal(11, 50, random);
  const MatrixView a = left.block(1, 3, 7, 150);
  const MatrixView b = right.block(2, 5, 150, 19);
  MatrixD expected = Doubles(out);
  expected.block(2, 1, 7, 19) += Doubles(a) * Doubles(b);
  expected.block(2, 23, 7, 19) = Doubles(a) * Doubles(b);
  MultiplyAdd(a, b, out.block(2, 1, 7, 19));
  Multiply(a, b, out.block(2, 23, 7, 19));
  EXPECT_LT(RelativeError(out, expected), 1e-5);
}

TEST_P(KernelTest, LogarithmHoldsOverTheRangeOfPowers) {
  Random random(3);
  Matrix values(3, 23);
  for (float& value : values.reshaped()) value = std::exp(random.Uniform(-70, 30));
  values(0, 0) = 0;
  const Matrix logs = LogAbove(values, 1e-30F);
  for (Index i = 0; i < values.size(); ++i) {
    EXPECT_NEAR(logs.data()[i], std::log(values.data()[i] + 1e-30), 2e-5);
  }
}

TEST_P(KernelTest, InterleavesAndSplitsTwoRealSignals) {
  constexpr int kSize = 96;
  constexpr int kFilled = 83;
  Random random(4);
  const Matrix parts = Normal(2, kFilled, random);
  std::vector<std::complex<float>> z(kSize);
  Interleave({parts.data(), kFilled}, &parts(1, 0), z.data());
  for (int i = 0; i < kSize; ++i) {
    EXPECT_EQ(z[i], i < kFilled ? std::complex(parts(0, i), parts(1, i)) : 0.F);
  }
  Matrix power(2, kSize / 2);
  SplitPower(z, &power(0, 0), &power(1, 0));
  for (int k = 1; k <= kSize / 2; ++k) {
    EXPECT_NEAR(power(0, k - 1), std::norm(z[k] + std::conj(z[kSize - k])), 1e-4);
    EXPECT_NEAR(power(1, k - 1), std::norm(z[k] - std::conj(z[kSize - k])), 1e-4);
  }
}

TEST_P(KernelTest, ByteMatrixSumsItsRowsAndIsGoodToOnePercent) {
  Random random(5);
  for (const Index rows : {1, 9, 43}) {
    for (const Index cols : {1, 16, 37}) {
      Matrix values = Normal(rows, cols, random);
      values.col(0) *= 30;
      auto weights = Normal<Vector>(rows, 1, random);
      for (Index i = 1; i < rows; i += 3) weights[i] = 0;
      const ByteMatrix bytes(values);
      const MatrixD rounded = Doubles(bytes.Rows(0, rows));
      EXPECT_LT(RelativeError(rounded, values), 0.01);
      EXPECT_LT(
          RelativeError(bytes.WeightedRowSum(weights), rounded.transpose() * Doubles(weights)),
          2e-4);
    }
  }
}

TEST_P(KernelTest, ByteMatrixPassesOnWhatIsNotFinite) {
  Matrix values = Matrix::Ones(3, 5);
  EXPECT_FALSE(AllFinite(ByteMatrix(values).WeightedRowSum(Vector::Constant(3, INFINITY))));
  values(1, 2) = INFINITY;
  EXPECT_FALSE(AllFinite(ByteMatrix(values).WeightedRowSum(Vector::Ones(3))));
}

TEST_P(KernelTest, RowAndColumnOperationsAgreeWithEigen) {
  Random random(6);
  const Matrix values = Normal(151, 19, random);
  const RowVector means = values.colwise().mean();
  EXPECT_LT(RelativeError(RowSums(values), Vector(values.rowwise().sum())), 1e-5);
  EXPECT_LT(RelativeError(ColumnMeans(values), means), 1e-5);
  Matrix centred = values;
  SubtractFromRows(means, centred);
  EXPECT_LT(RelativeError(centred, Matrix(values.rowwise() - means)), 1e-6);
}

TEST(SymmetricTest, EachDecompositionRebuildsItsMatrix) {
  Random random(7);
  for (const Index size : {1, 2, 7, 33}) {
    SCOPED_TRACE(size);
    const MatrixD covariance = FitGaussian(Normal(4 * size, size, random)).covariance;
    const Matrix single = covariance.cast<float>();
    const MatrixD identity = MatrixD::Identity(size, size);
    EXPECT_LT(RelativeError(Unpack(Pack(single), size), single), 1e-6);
    EXPECT_LT(RelativeError(Product(Inverse(single), single), identity), 1e-4);

    const MatrixD whitener = Whitener(covariance).value();
    EXPECT_LT(RelativeError(whitener * covariance * whitener.transpose(), identity), 1e-5);
    EXPECT_FALSE(Whitener(-covariance));

    const auto right = Normal<Vector>(size, 1, random);
    EXPECT_LT(RelativeError(covariance * Doubles(SolveIteratively(single, right)), right), 2e-3);

    const auto [values, vectors] = Diagonalize(covariance);
    EXPECT_TRUE(std::ranges::is_sorted(values, std::greater()));
    EXPECT_LT(
        RelativeError(vectors * covariance * vectors.transpose(), MatrixD(values.asDiagonal())),
        1e-5);
  }
}

TEST(MomentsTest, PoolingEqualsFittingAllSamples) {
  Random random(8);
  const Matrix first = Normal(50, 4, random);
  const Matrix second = 3 * Normal(50, 4, random).array() + 2;
  const Gaussian pooled = Pool({FitGaussian(first), FitGaussian(second)});
  const Gaussian whole = FitGaussian(Stack(std::vector{first, second}));
  EXPECT_LT(RelativeError(pooled.mean, whole.mean), 1e-5);
  EXPECT_LT(RelativeError(pooled.covariance, whole.covariance), 1e-5);
}

TEST(RegressionTest, QuantilePlaneHasTheAskedShareAbove) {
  Random random(9);
  auto design = Normal<MatrixD>(20'000, 2, random);
  design.col(0).setOnes();
  const VectorD values = 3 * design.col(1) + Normal<VectorD>(design.rows(), 1, random);
  for (const double share : {0.5, 0.1, 0.01}) {
    const VectorD plane = design * FitQuantile(design, values, share);
    EXPECT_NEAR((values.array() > plane.array()).cast<double>().mean(), share, 0.15 * share);
  }
}

// Between unit Gaussians at 1 and -1, the log-likelihood ratio of x is 2x.
TEST(RegressionTest, LogOddsIgnoreTheSizesOfTheClasses) {
  Random random(10);
  MatrixD design = MatrixD::Ones(20'000, 2);
  VectorD labels(design.rows());
  for (Index i = 0; i < design.rows(); ++i) {
    labels[i] = random.Chance(0.1) ? 1 : 0;
    design(i, 1) = 2 * labels[i] - 1 + random.Normal();
  }
  const VectorD coefficients = FitLogOdds(design, labels);
  EXPECT_NEAR(coefficients[0], 0, 0.1);
  EXPECT_NEAR(coefficients[1], 2, 0.1);
}

double CrossEntropy(const Network& network, const Matrix& inputs, const Vector& labels) {
  const Matrix odds = Activations(network, inputs).back();
  double total = 0;
  for (Index i = 0; i < labels.size(); ++i) {
    total += std::log1p(std::exp((1 - 2.0 * labels[i]) * odds(i, 0)));
  }
  return total;
}

// Whether the first two inputs have the same sign, which no single layer can tell.
Vector SameSigns(const Matrix& inputs) {
  return (inputs.col(0).array() * inputs.col(1).array() > 0).cast<float>();
}

TEST(NetworkTest, GradientMatchesFiniteDifferences) {
  constexpr float kStep = 1e-3F;
  Random random(11);
  Network network;
  for (const auto& [from, to] : {std::pair(3, 5), {5, 4}, {4, 1}}) {
    network.emplace_back(Normal(from, to, random), Normal<RowVector>(1, to, random));
  }
  const Matrix inputs = Normal(6, 3, random);
  const Vector labels = SameSigns(inputs);
  const auto expect_slopes = [&](auto& parameters, const auto& slopes) {
    for (Index i = 0; i < parameters.size(); ++i) {
      float& parameter = parameters.data()[i];
      parameter += kStep;
      const double above = CrossEntropy(network, inputs, labels);
      parameter -= 2 * kStep;
      const double below = CrossEntropy(network, inputs, labels);
      parameter += kStep;
      EXPECT_NEAR(slopes.data()[i], (above - below) / (2 * kStep), 0.01);
    }
  };
  const Network gradient = Gradient(network, inputs, labels);
  for (std::size_t i = 0; i < network.size(); ++i) {
    expect_slopes(network[i].weights, gradient[i].weights);
    expect_slopes(network[i].bias, gradient[i].bias);
  }
}

TEST(NetworkTest, LearnsWhatNoLineSeparates) {
  Random random(12);
  const Matrix inputs = Normal(2000, 3, random);
  const Network network = TrainNetwork(
      inputs, SameSigns(inputs), {.hidden = {16}, .epochs = 30, .learning_rate = 0.03F}, random);
  const Matrix unseen = Normal(500, 3, random);
  EXPECT_LT(CrossEntropy(network, unseen, SameSigns(unseen)) / 500, 0.2);  // Chance gives 0.69.
}

}  // namespace
}  // namespace earmark
