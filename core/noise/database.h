// The noise-model database that Ben Kheder et al. propose as future work: compensation fitted
// ahead of time for many noises, of which each vector takes the one that explains it best.
//
// Legend: R the i-vector's dimension.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/status.h"
#include "core/math/byte_matrix.h"
#include "core/noise/compensation.h"

namespace earmark {

inline constexpr Reason kInvalidNoiseModel{absl::StatusCode::kInvalidArgument,
                                           "INVALID_NOISE_MODEL"};

// How well a Gaussian explains a vector. Immutable.
class Density {
 public:
  // Fails if the covariance is degenerate.
  static absl::StatusOr<Density> Create(const Gaussian& gaussian);

  // Up to a constant that all densities of one dimension share.
  [[nodiscard]] float LogLikelihood(const Vector& vector) const;

 private:
  Vector mean_;
  ByteMatrix whitener_;  // [R x R], transposed.
  float log_determinant_ = 0;
};

// The vectors that an entry was fitted on, and so the only ones that it may be applied to.
struct VectorKind {
  std::string extractor_fingerprint;
  bool pmc_applied = false;

  bool operator==(const VectorKind&) const = default;
};

// One noise at one SNR. Thread-safe.
class NoiseEntry {
 public:
  // `joint` is the Gaussian [2R] of clean vectors joined to their noisy twins. An entry that pools
  // several SNRs has none of its own.
  static absl::StatusOr<NoiseEntry> Create(VectorKind kind, std::optional<float> snr_db,
                                           const Gaussian& joint);

  [[nodiscard]] float LogLikelihood(const Vector& noisy) const {
    return density_.LogLikelihood(noisy);
  }

  // The chain is fitted on first use, which takes some milliseconds, and then kept. `prior` and
  // `options` are those of the entry's extractor.
  [[nodiscard]] Vector Compensate(const Vector& noisy, const Gaussian& prior, Method method,
                                  int iterations, const CompensationOptions& options = {}) const;

  [[nodiscard]] const VectorKind& kind() const { return kind_; }
  [[nodiscard]] std::optional<float> snr_db() const { return snr_db_; }
  [[nodiscard]] Index dimension() const { return mean_.size() / 2; }
  [[nodiscard]] Gaussian Joint() const;

 private:
  struct Chain {
    Method method;
    int iterations;
    double prior_mark;  // Tells a chain that was fitted under another model's prior.
    Matrix linear;      // [R x R]
    Vector offset;      // [R]
  };
  // The default chain and the latest other one: callers cannot make the cache grow.
  struct Chains {
    std::mutex mutex;
    std::shared_ptr<const Chain> usual;
    std::shared_ptr<const Chain> other;
  };

  NoiseEntry(VectorKind kind, std::optional<float> snr_db, const Gaussian& joint);

  VectorKind kind_;
  std::optional<float> snr_db_;
  Vector mean_;                             // [2R]
  Eigen::VectorX<Eigen::half> covariance_;  // [packed 2R]
  Density density_;
  std::shared_ptr<Chains> chains_ = std::make_shared<Chains>();  // Also with its copies.
};

// One noise: an entry for each SNR, extractor and path.
struct NoiseModel {
  std::string name;
  std::vector<NoiseEntry> entries;
};

// Whether the entries that name this extractor have its dimension.
absl::Status CheckFits(const NoiseModel& model, std::string_view extractor_fingerprint,
                       Index dimension);

struct NoiseMatch {
  const NoiseModel* model;
  const NoiseEntry* entry;
};

// The entry of `kind` under which `vector` is likeliest; nothing if `clean` explains it better.
[[nodiscard]] std::optional<NoiseMatch> ClosestNoise(const Vector& vector, const VectorKind& kind,
                                                     std::span<const NoiseModel* const> models,
                                                     const Density& clean);

}  // namespace earmark
