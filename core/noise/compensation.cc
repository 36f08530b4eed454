#include "core/noise/compensation.h"

#include <utility>

#include "core/math/rotation.h"
#include "core/math/symmetric.h"

namespace earmark {

AffineMap AffineMap::Then(const AffineMap& next) const {
  return {.linear = next.linear * linear, .offset = next(offset)};
}

PairMoments PairMoments::FromJoint(const Gaussian& joint) {
  const Index r = joint.mean.size() / 2;
  return {
      .clean = {.mean = joint.mean.head(r), .covariance = joint.covariance.topLeftCorner(r, r)},
      .noisy = {.mean = joint.mean.tail(r), .covariance = joint.covariance.bottomRightCorner(r, r)},
      .cross = joint.covariance.topRightCorner(r, r)};
}

PairMoments PairMoments::After(const AffineMap& map) const {
  const MatrixD transposed = map.linear.transpose();
  return {
      .clean = clean,
      .noisy = {.mean = map(noisy.mean), .covariance = map.linear * noisy.covariance * transposed},
      .cross = cross * transposed};
}

// Equation 6, x̂ = (Σ_N⁻¹ + Σ_X⁻¹)⁻¹ (Σ_N⁻¹ (y - μ_N) + Σ_X⁻¹ μ_X), equals
// x̂ = μ_X + Σ_X (Σ_X + Σ_N)⁻¹ (y - μ_N - μ_X), which holds for a singular Σ_N too.
AffineMap FitImap(const Gaussian& prior, const PairMoments& pairs,
                  const CompensationOptions& options) {
  const VectorD noise_mean = pairs.noisy.mean - pairs.clean.mean;
  const MatrixD noise_covariance = Shrink(
      pairs.noisy.covariance + pairs.clean.covariance - pairs.cross - pairs.cross.transpose(),
      options.noise_shrinkage);
  MatrixD gain = Solve(prior.covariance + noise_covariance, prior.covariance).transpose();
  VectorD offset = prior.mean - gain * (noise_mean + prior.mean);
  return {.linear = std::move(gain), .offset = std::move(offset)};
}

// Equation 4 prints the transpose of this rotation, which would turn clean vectors into noisy.
AffineMap FitKabsch(const PairMoments& pairs, const CompensationOptions& options) {
  MatrixD cross = pairs.cross;
  cross.diagonal().array() += options.rotation_ridge * cross.diagonal().mean();
  MatrixD rotation = NearestRotation(cross);
  VectorD offset = pairs.clean.mean - rotation * pairs.noisy.mean;
  return {.linear = std::move(rotation), .offset = std::move(offset)};
}

AffineMap FitChain(const Gaussian& prior, PairMoments pairs, Method method, int iterations,
                   const CompensationOptions& options) {
  const Index dimension = prior.mean.size();
  AffineMap chain{.linear = MatrixD::Identity(dimension, dimension),
                  .offset = VectorD::Zero(dimension)};
  const auto append = [&](const AffineMap& step) {
    chain = chain.Then(step);
    pairs = pairs.After(step);
  };
  for (int i = 0; i < iterations; ++i) {
    if (UsesImap(method)) append(FitImap(prior, pairs, options));
    if (UsesKabsch(method)) append(FitKabsch(pairs, options));
  }
  return chain;
}

}  // namespace earmark
