// I-MAP and Kabsch, after Ben Kheder, Matrouf, Ajili and Bonastre, "Iterative Bayesian and
// MMSE-based noise compensation techniques for speaker recognition in the i-vector space" (2016).
// Both are fitted on pairs: x from a clean cut, and y from the same cut with noise added.
//
// Legend: R the i-vector's dimension.
#pragma once

#include "core/math/moments.h"
#include "core/noise/method.h"

namespace earmark {

// y -> linear * y + offset. I-MAP, Kabsch and any chain of them are such a map, so a request pays
// one product however many iterations were fitted.
struct AffineMap {
  MatrixD linear;  // [R x R]
  VectorD offset;  // [R]

  [[nodiscard]] VectorD operator()(const VectorD& y) const { return linear * y + offset; }

  // This map, followed by `next`.
  [[nodiscard]] AffineMap Then(const AffineMap& next) const;
};

// All that either method needs to know of the pairs.
struct PairMoments {
  Gaussian clean;
  Gaussian noisy;
  MatrixD cross;  // [R x R] The mean of (x - x̄)(y - ȳ)ᵀ.

  // From the Gaussian of the joined vectors (x, y).
  [[nodiscard]] static PairMoments FromJoint(const Gaussian& joint);

  // The moments once `map` has been applied to every y.
  [[nodiscard]] PairMoments After(const AffineMap& map) const;
};

// Both keep a fit from following the accidents of a few thousand pairs.
struct CompensationOptions {
  double noise_shrinkage = 0.1;
  // Pulls the rotation toward the identity.
  double rotation_ridge = 0.3;
};

// The likeliest clean vector, if y - x is Gaussian and independent of x, whose prior is `prior`.
[[nodiscard]] AffineMap FitImap(const Gaussian& prior, const PairMoments& pairs,
                                const CompensationOptions& options = {});

// The rotation and translation that best carry the noisy vectors onto their clean twins.
[[nodiscard]] AffineMap FitKabsch(const PairMoments& pairs,
                                  const CompensationOptions& options = {});

// The steps of `method` that act on vectors, `iterations` times over, each fitted on the output of
// the one before.
[[nodiscard]] AffineMap FitChain(const Gaussian& prior, PairMoments pairs, Method method,
                                 int iterations, const CompensationOptions& options = {});

}  // namespace earmark
