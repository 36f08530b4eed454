#include "core/noise/database.h"

#include <utility>

#include "core/math/symmetric.h"

namespace earmark {

absl::StatusOr<Density> Density::Create(const Gaussian& gaussian) {
  constexpr double kShrinkage = 0.1;
  const std::optional<MatrixD> whitener = Whitener(Shrink(gaussian.covariance, kShrinkage));
  if (!whitener) {
    return Error(kInvalidNoiseModel, "a covariance is not positive definite");
  }
  Density density;
  density.mean_ = gaussian.mean.cast<float>();
  density.whitener_ = ByteMatrix(whitener->transpose().cast<float>());
  density.log_determinant_ = static_cast<float>(whitener->diagonal().array().log().sum());
  return density;
}

float Density::LogLikelihood(const Vector& vector) const {
  return log_determinant_ - whitener_.WeightedRowSum(vector - mean_).squaredNorm() / 2;
}

NoiseEntry::NoiseEntry(VectorKind kind, std::optional<float> snr_db, const Gaussian& joint)
    : kind_(std::move(kind)),
      snr_db_(snr_db),
      mean_(joint.mean.cast<float>()),
      covariance_(Pack(joint.covariance.cast<float>()).cast<Eigen::half>()) {}

absl::StatusOr<NoiseEntry> NoiseEntry::Create(VectorKind kind, std::optional<float> snr_db,
                                              const Gaussian& joint) {
  NoiseEntry entry(std::move(kind), snr_db, joint);
  // From the rounded values, so that an entry acts the same before and after it is stored.
  const Gaussian stored = entry.Joint();
  if (!stored.mean.allFinite() || !stored.covariance.allFinite()) {
    return Error(kInvalidNoiseModel, "an entry has values too large for 16 bits");
  }
  ASSIGN_OR_RETURN(entry.density_, Density::Create(PairMoments::FromJoint(stored).noisy));
  return entry;
}

Gaussian NoiseEntry::Joint() const {
  return {.mean = mean_.cast<double>(),
          .covariance = Unpack(covariance_.cast<float>(), mean_.size()).cast<double>()};
}

Vector NoiseEntry::Compensate(const Vector& noisy, const Gaussian& prior, Method method,
                              int iterations, const CompensationOptions& options) const {
  method = WithoutPmc(method);
  const bool usual = method == WithoutPmc(kDefaultMethod) && iterations == 1;
  std::shared_ptr<const Chain>& slot = usual ? chains_->usual : chains_->other;
  const double prior_mark = prior.mean.sum() + prior.covariance.trace();
  std::shared_ptr<const Chain> chain;
  {
    const std::scoped_lock lock(chains_->mutex);
    chain = slot;
  }
  if (!chain || chain->method != method || chain->iterations != iterations ||
      chain->prior_mark != prior_mark) {
    const AffineMap map =
        FitChain(prior, PairMoments::FromJoint(Joint()), method, iterations, options);
    chain = std::make_shared<const Chain>(method, iterations, prior_mark, map.linear.cast<float>(),
                                          map.offset.cast<float>());
    const std::scoped_lock lock(chains_->mutex);
    slot = chain;
  }
  return chain->linear * noisy + chain->offset;
}

absl::Status CheckFits(const NoiseModel& model, std::string_view extractor_fingerprint,
                       Index dimension) {
  for (const NoiseEntry& entry : model.entries) {
    if (entry.kind().extractor_fingerprint == extractor_fingerprint &&
        entry.dimension() != dimension) {
      return Error(kInvalidNoiseModel, "noise model {:?} has dimension {}, and its extractor {}",
                   model.name, entry.dimension(), dimension);
    }
  }
  return absl::OkStatus();
}

std::optional<NoiseMatch> ClosestNoise(const Vector& vector, const VectorKind& kind,
                                       std::span<const NoiseModel* const> models,
                                       const Density& clean) {
  std::optional<NoiseMatch> closest;
  float best = clean.LogLikelihood(vector);
  for (const NoiseModel* model : models) {
    for (const NoiseEntry& entry : model->entries) {
      if (entry.kind() != kind) continue;
      if (const float likelihood = entry.LogLikelihood(vector); likelihood > best) {
        best = likelihood;
        closest = {.model = model, .entry = &entry};
      }
    }
  }
  return closest;
}

}  // namespace earmark
