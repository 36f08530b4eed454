#include "core/training/noise_learning.h"

#include <array>
#include <utility>

#include "core/base/parallel.h"
#include "core/base/progress.h"

namespace earmark {

Matrix VoicePower(const MelAnalyzer& mel, const Audio& speech) {
  return ScaleToUnitVoice(mel.Analyze(speech.samples));
}

Gaussian VectorPairs::Joint() const {
  Matrix joined(clean.rows(), 2 * clean.cols());
  joined << clean, noisy;
  return FitGaussian(joined);
}

absl::StatusOr<NoiseLearner> NoiseLearner::Create(const Extractor& extractor,
                                                  std::span<const Cut> cuts) {
  if (const Index needed = 2 * extractor.dimension(); std::ssize(cuts) < needed) {
    return Error(
        kTooLittleData,
        "a noise model needs {} cuts of clean speech, of a few seconds each, and there are {}",
        needed, cuts.size());
  }
  return NoiseLearner(extractor, cuts);
}

NoiseLearner::NoiseLearner(const Extractor& extractor, std::span<const Cut> cuts)
    : extractor_(&extractor),
      cuts_(cuts),
      clean_(Stack(ParallelMap(cuts.size(), [&](std::size_t i) {
        return extractor.Extract(VoicePower(extractor.mel(), cuts[i].Play()), false);
      }))) {}

absl::StatusOr<std::vector<NoiseEntry>> NoiseLearner::Learn(const Noise& noise,
                                                            std::span<const float> snrs_db,
                                                            const Random& random) const {
  Progress progress("Learning noise " + noise.name, snrs_db.size() * cuts_.size());
  std::vector<NoiseEntry> entries;
  for (const float snr_db : snrs_db) {
    const Random draws = random.Fork(entries.size());
    std::array pairs{VectorPairs{clean_, clean_}, VectorPairs{clean_, clean_}};
    ParallelFor(cuts_.size(), [&](std::size_t i) {
      Random own = draws.Fork(i);
      const Matrix power = VoicePower(extractor_->mel(), noise.AddTo(cuts_[i].Play(), snr_db, own));
      for (const bool pmc : {false, true}) {
        pairs.at(pmc ? 1 : 0).noisy.row(static_cast<Index>(i)) = extractor_->Extract(power, pmc);
      }
      progress.Step();
    });
    for (const bool pmc : {false, true}) {
      ASSIGN_OR_RETURN(
          NoiseEntry entry,
          NoiseEntry::Create({.extractor_fingerprint = extractor_->fingerprint, .pmc_applied = pmc},
                             snr_db, pairs.at(pmc ? 1 : 0).Joint()));
      entries.push_back(std::move(entry));
    }
  }
  return entries;
}

absl::StatusOr<std::vector<NoiseEntry>> PoolEntries(std::span<const NoiseModel> models) {
  std::vector<NoiseEntry> pooled;
  for (const bool pmc : {false, true}) {
    VectorKind kind = models.front().entries.front().kind();
    kind.pmc_applied = pmc;
    std::vector<Gaussian> parts;
    for (const NoiseModel& model : models) {
      for (const NoiseEntry& entry : model.entries) {
        if (entry.kind() == kind) parts.push_back(entry.Joint());
      }
    }
    ASSIGN_OR_RETURN(NoiseEntry entry, NoiseEntry::Create(kind, std::nullopt, Pool(parts)));
    pooled.push_back(std::move(entry));
  }
  return pooled;
}

}  // namespace earmark
