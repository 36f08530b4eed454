// Fits the entries of noise models, from clean cuts and their noisy twins.
#pragma once

#include <span>

#include "core/model/extractor.h"
#include "core/noise/database.h"
#include "core/training/sounds.h"

namespace earmark {

// The mel power of a recording that is all speech, scaled to unit voice.
[[nodiscard]] Matrix VoicePower(const MelAnalyzer& mel, const Audio& speech);

// Row i of each is the vector of the same cut.
struct VectorPairs {
  Matrix clean;
  Matrix noisy;

  [[nodiscard]] Gaussian Joint() const;
};

// Holds the clean vectors, which all noises share. Immutable.
class NoiseLearner {
 public:
  // Kabsch needs more pairs than dimensions. `extractor` and `cuts`, which are at its sample rate,
  // must outlive the result.
  static absl::StatusOr<NoiseLearner> Create(const Extractor& extractor, std::span<const Cut> cuts);

  // An entry without PMC and one with it, for each SNR.
  absl::StatusOr<std::vector<NoiseEntry>> Learn(const Noise& noise, std::span<const float> snrs_db,
                                                const Random& random) const;

 private:
  NoiseLearner(const Extractor& extractor, std::span<const Cut> cuts);

  const Extractor* extractor_;
  std::span<const Cut> cuts_;
  Matrix clean_;
};

// The entries, one without PMC and one with it, that pool all those of `models` evenly.
absl::StatusOr<std::vector<NoiseEntry>> PoolEntries(std::span<const NoiseModel> models);

}  // namespace earmark
