// Fits the entries of noise models, from clean cuts and their noisy twins.
#pragma once

#include <span>

#include "core/model/model.h"
#include "core/training/recipe.h"

namespace earmark {

// The mel power of a recording that is all speech, scaled to unit voice.
[[nodiscard]] Matrix VoicePower(const MelAnalyzer& mel, const Audio& speech);

// Its vector, without PMC.
[[nodiscard]] Vector PlainVector(const Extractor& extractor, const Audio& speech);

// Row i of each is the vector of the same cut.
struct VectorPairs {
  Matrix clean;
  Matrix noisy;

  [[nodiscard]] Gaussian Joint() const;
};

// Holds the clean vectors, which all noises share. Immutable.
class NoiseLearner {
 public:
  // It needs twice as many cuts as dimensions. `extractor` and `cuts`, which are at its sample
  // rate, must outlive the result.
  static absl::StatusOr<NoiseLearner> Create(const Extractor& extractor, std::span<const Cut> cuts);

  // An entry without PMC and one with it if the extractor has PMC, for each SNR.
  absl::StatusOr<std::vector<NoiseEntry>> Learn(const Noise& noise, std::span<const float> snrs_db,
                                                const Random& random) const;

  [[nodiscard]] const Matrix& clean() const { return clean_; }

 private:
  NoiseLearner(const Extractor& extractor, std::span<const Cut> cuts);

  const Extractor* extractor_;
  std::span<const Cut> cuts_;
  Matrix clean_;
};

// A noise model for each of the sounds' noises, and one that pools them all evenly.
absl::StatusOr<std::vector<NoiseModel>> LearnDatabase(const format::v1::NoiseDatabase& recipe,
                                                      const NoiseLearner& learner,
                                                      const Sounds& sounds, const Random& random);

// Speech that a model was not trained on has a channel of its own, which is no part of the noise.
// Left in the means, it would be added to every compensated vector, and make all voices more alike.
absl::StatusOr<NoiseEntry> Recentred(const NoiseEntry& entry, const Gaussian& prior);

// Rounds it as it will be stored, so that all that is fitted later sees what the server will.
absl::Status SetPrior(const Gaussian& prior, Model& model);

// A noisy vector once the default chain of the model's closest noise has moved it.
[[nodiscard]] Vector AsServed(const Vector& noisy, bool pmc_applied, const Model& model);

}  // namespace earmark
