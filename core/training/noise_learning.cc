#include "core/training/noise_learning.h"

#include <array>
#include <map>
#include <utility>

#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/math/symmetric.h"

namespace earmark {
namespace {

// Whether PMC is applied, on each of the ways that a recording can take.
std::vector<bool> PathsOf(const Extractor& extractor) {
  return extractor.has_pmc() ? std::vector{false, true} : std::vector{false};
}

absl::StatusOr<std::vector<NoiseEntry>> PoolEntries(std::span<const NoiseModel> models) {
  std::map<bool, std::vector<Gaussian>> by_path;
  for (const NoiseModel& model : models) {
    for (const NoiseEntry& entry : model.entries)
      by_path[entry.kind().pmc_applied].push_back(entry.Joint());
  }
  VectorKind kind = models.front().entries.front().kind();
  std::vector<NoiseEntry> pooled;
  for (const auto& [pmc, parts] : by_path) {
    kind.pmc_applied = pmc;
    ASSIGN_OR_RETURN(NoiseEntry entry, NoiseEntry::Create(kind, std::nullopt, Pool(parts)));
    pooled.push_back(std::move(entry));
  }
  return pooled;
}

}  // namespace

Matrix VoicePower(const MelAnalyzer& mel, const Audio& speech) {
  return ScaleToUnitVoice(mel.Analyze(speech.samples));
}

Vector PlainVector(const Extractor& extractor, const Audio& speech) {
  return extractor.Extract({.sound = speech, .power = VoicePower(extractor.mel(), speech)}, false);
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
      clean_(Stack(ParallelMap(
          cuts.size(), [&](std::size_t i) { return PlainVector(extractor, cuts[i].Play()); }))) {}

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
      const Audio sound = noise.AddTo(cuts_[i].Play(), snr_db, own);
      const Matrix power = VoicePower(extractor_->mel(), sound);
      for (const bool pmc : PathsOf(*extractor_)) {
        pairs.at(pmc ? 1 : 0).noisy.row(static_cast<Index>(i)) =
            extractor_->Extract({.sound = sound, .power = power}, pmc);
      }
      progress.Step();
    });
    for (const bool pmc : PathsOf(*extractor_)) {
      ASSIGN_OR_RETURN(
          NoiseEntry entry,
          NoiseEntry::Create({.extractor_fingerprint = extractor_->fingerprint, .pmc_applied = pmc},
                             snr_db, pairs.at(pmc ? 1 : 0).Joint()));
      entries.push_back(std::move(entry));
    }
  }
  return entries;
}

absl::StatusOr<std::vector<NoiseModel>> LearnDatabase(const format::v1::NoiseDatabase& recipe,
                                                      const NoiseLearner& learner,
                                                      const Sounds& sounds, const Random& random) {
  const std::vector<float> snrs_db(std::from_range, recipe.snrs_db());
  std::vector<NoiseModel> models;
  for (const Noise& noise : sounds.noises) {
    ASSIGN_OR_RETURN(std::vector<NoiseEntry> entries,
                     learner.Learn(noise, snrs_db, random.Fork(noise.name)));
    models.emplace_back(noise.name, std::move(entries));
  }
  ASSIGN_OR_RETURN(std::vector<NoiseEntry> pooled, PoolEntries(models));
  models.emplace_back("pooled", std::move(pooled));
  return models;
}

absl::StatusOr<NoiseEntry> Recentred(const NoiseEntry& entry, const Gaussian& prior) {
  Gaussian joint = entry.Joint();
  const VectorD shift = prior.mean - joint.mean.head(entry.dimension());
  joint.mean += shift.replicate(2, 1);
  return NoiseEntry::Create(entry.kind(), entry.snr_db(), joint);
}

absl::Status SetPrior(const Gaussian& prior, Model& model) {
  model.prior = {
      .mean = prior.mean.cast<float>().cast<double>(),
      .covariance = Unpack(Pack(prior.covariance.cast<float>()), prior.mean.size()).cast<double>()};
  ASSIGN_OR_RETURN(model.clean, Density::Create(model.prior));
  return absl::OkStatus();
}

Vector AsServed(const Vector& noisy, bool pmc_applied, const Model& model) {
  std::vector<const NoiseModel*> database;
  database.reserve(model.noise_models.size());
  for (const NoiseModel& noise : model.noise_models) database.push_back(&noise);
  const std::optional<NoiseMatch> closest = ClosestNoise(
      noisy, {.extractor_fingerprint = model.extractor.fingerprint, .pmc_applied = pmc_applied},
      database, model.clean);
  return closest ? closest->entry->Compensate(noisy, model.prior, kDefaultMethod, 1,
                                              model.extractor.compensation_options())
                 : noisy;
}

}  // namespace earmark
