#include "core/evaluation/papers/verification.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <utility>

#include "core/audio/resample.h"
#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/data/list_file.h"
#include "core/data/sexes.h"
#include "core/evaluation/labels.h"
#include "core/evaluation/papers/fitted.h"
#include "core/training/noise_learning.h"

namespace earmark::papers {
namespace {

constexpr std::string_view kTestSpeech = "speech/test";

// A recording's vector in some noise, and the condition whose noise model it is to get.
struct Heard {
  Vector raw;
  std::optional<std::size_t> condition;
};

// For each recording.
using Versions = std::vector<Heard>;

struct TestVectors {
  Versions clean;
  std::array<Versions, kConditions> noisy;
  Versions heterogeneous;
};

// The paper fits a noise model for every such recording. This takes that of the nearest SNR.
Heard InRandomNoise(const Model& model, const Mixer& mixer, const Audio& speech,
                    std::string_view id) {
  Random random = Random(1).Fork(id);
  const std::size_t noise = random.Below(kNoises.size());
  const double snr_db = random.Uniform(0, 20);
  const auto distance = [&](double fitted_db) { return std::abs(fitted_db - snr_db); };
  const std::size_t nearest = std::ranges::min_element(kSnrsDb, {}, distance) - kSnrsDb.begin();
  return {.raw = PlainVector(model.extractor, mixer.Mix(speech, id, {noise, snr_db, snr_db})),
          .condition = (noise * kSnrsDb.size()) + nearest};
}

absl::StatusOr<TestVectors> ExtractTests(const Model& model, const Mixer& mixer,
                                         std::span<const Utterance> utterances) {
  TestVectors vectors{.clean = Versions(utterances.size())};
  vectors.heterogeneous = vectors.clean;
  vectors.noisy.fill(vectors.clean);
  Progress progress("Extracting tests", utterances.size());
  const auto extract = [&](std::size_t i) -> absl::Status {
    progress.Step();
    const std::string& id = utterances[i].id;
    ASSIGN_OR_RETURN(const Audio decoded, LoadAudio(utterances[i]));
    const Audio speech = Resample(decoded, model.sample_rate_hz());
    vectors.clean[i].raw = PlainVector(model.extractor, speech);
    for (std::size_t condition = 0; condition < kConditions; ++condition) {
      vectors.noisy[condition][i] = {
          .raw = PlainVector(model.extractor, mixer.Mix(speech, id, NoiseOf(condition))),
          .condition = condition};
    }
    vectors.heterogeneous[i] = InRandomNoise(model, mixer, speech, id);
    return absl::OkStatus();
  };
  for (const absl::Status& status : ParallelMap(utterances.size(), extract))
    RETURN_IF_ERROR(status);
  return vectors;
}

struct LabelledPair {
  TrialPair pair;
  Label label;
};
using TrialsBySex = std::array<std::vector<LabelledPair>, kSexes.size()>;

absl::StatusOr<TrialsBySex> SplitBySex(const TrialSet& set, const std::filesystem::path& folder) {
  ASSIGN_OR_RETURN(auto sexes, ReadSexes(folder));
  ASSIGN_OR_RETURN(const std::vector<Label> labels, LabelTrials(set));
  TrialsBySex trials;
  for (const auto& [pair, label] : std::views::zip(set.pairs, labels)) {
    const std::string& speaker = set.utterances[pair.enrolment].speaker;
    if (!sexes.contains(speaker)) {
      return Error(kInvalidDataSet, "spk2gender has no m or f for {:?}", speaker);
    }
    trials[sexes[speaker] == Sex::kMale ? 0 : 1].emplace_back(pair, label);
  }
  return trials;
}

std::vector<Projection> Project(const Fitted& fitted, std::size_t system,
                                const Versions& versions) {
  const Backend& backend =
      kSystems[system].multi_style ? fitted.multi_style_backend : fitted.clean_backend;
  return ParallelMap(versions.size(), [&](std::size_t i) {
    Vector raw = versions[i].raw;
    if (const auto condition = versions[i].condition) {
      raw = fitted.chains[*condition][system](raw.cast<double>()).cast<float>();
    }
    return backend.Project(backend.Normalize(raw));
  });
}

Eers MeasureEers(const Fitted& fitted, const TrialsBySex& trials, const Versions& enrolments,
                 const Versions& tests) {
  Eers eers;
  for (std::size_t system = 0; system < kSystems.size(); ++system) {
    const std::vector<Projection> enrolled = Project(fitted, system, enrolments);
    const std::vector<Projection> tested = Project(fitted, system, tests);
    for (std::size_t sex = 0; sex < kSexes.size(); ++sex) {
      std::vector<ScoredTrial> outcomes;
      for (const auto& [pair, label] : trials[sex]) {
        outcomes.emplace_back(label, RawScore(enrolled[pair.enrolment], tested[pair.probe]));
      }
      eers[sex][system] = 100 * Ranking(outcomes).Measures()[kEer];
    }
  }
  return eers;
}

}  // namespace

absl::StatusOr<VerificationTables> RunVerification(const Model& model,
                                                   const std::filesystem::path& recipe,
                                                   const std::filesystem::path& shared) {
  ASSIGN_OR_RETURN(const TrialSet set, ReadTrialSet(shared / kTestSpeech));
  ASSIGN_OR_RETURN(const TrialsBySex trials, SplitBySex(set, shared / kTestSpeech));
  std::vector<std::filesystem::path> files;
  files.reserve(kNoises.size());
  for (const StandIn& noise : kNoises) files.push_back(shared / noise.file);
  ASSIGN_OR_RETURN(std::vector<Audio> noises, LoadNoises(files));
  const Mixer mixer(std::move(noises), 0);

  ASSIGN_OR_RETURN(const Fitted fitted, Fit(model, recipe, shared, mixer));
  ASSIGN_OR_RETURN(const TestVectors vectors, ExtractTests(model, mixer, set.utterances));

  VerificationTables tables{
      .clean = MeasureEers(fitted, trials, vectors.clean, vectors.clean),
      .heterogeneous = MeasureEers(fitted, trials, vectors.heterogeneous, vectors.heterogeneous)};
  for (const auto& [condition, noisy] : std::views::enumerate(vectors.noisy)) {
    tables.clean_enrolment[condition] = MeasureEers(fitted, trials, vectors.clean, noisy);
    tables.noisy_enrolment[condition] = MeasureEers(fitted, trials, noisy, noisy);
  }
  return tables;
}

}  // namespace earmark::papers
