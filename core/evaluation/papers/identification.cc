#include "core/evaluation/papers/identification.h"

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <utility>

#include "core/audio/mix.h"
#include "core/audio/resample.h"
#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/data/data_set.h"
#include "core/identification/identifier.h"

namespace earmark {
namespace {

constexpr int kSampleRateHz = 16'000;
constexpr std::size_t kTestSamples = 15 * kSampleRateHz;
constexpr std::size_t kTestsPerSpeaker = 3;
constexpr double kEnrolmentSnrDb = 8;
constexpr std::array<std::optional<double>, 3> kTestSnrsDb{std::nullopt, 15, 8};

constexpr auto kPaperRows = std::to_array<IdentificationRow>({
    {IdentificationMethod::kNone, false, {98.3, 38.3, 7.5}},
    {IdentificationMethod::kCms, false, {98.3, 70.8, 21.6}},
    {IdentificationMethod::kAdditive, false, {98.3, 97.5, 95}},
    {IdentificationMethod::kChannel, false, {97.5, 95, 88.3}},
    {IdentificationMethod::kNone, true, {40.8, 30, 16.6}},
    {IdentificationMethod::kChannel, true, {40, 35.8, 30.7}},
    {IdentificationMethod::kSymmetric, true, {97.5, 94.2, 91.6}},
});

struct Clip {
  std::string speaker;
  Audio audio;
};

struct Clips {
  std::vector<Clip> enrolments;
  std::vector<Clip> tests;
};

absl::StatusOr<Audio> Load(const Utterance& utterance) {
  ASSIGN_OR_RETURN(const Audio audio, LoadAudio(utterance));
  return Resample(audio, kSampleRateHz);
}

// The other utterances of the enrolment's recording, joined and cut to the length of a test.
absl::StatusOr<std::vector<Clip>> CutTests(const Utterance& enrolment,
                                           std::span<const Utterance> utterances) {
  const std::string recording = enrolment.id.substr(0, enrolment.id.rfind('-') + 1);
  std::vector<float> rest;
  for (const Utterance& utterance : utterances) {
    if (rest.size() >= kTestsPerSpeaker * kTestSamples) break;
    if (!utterance.id.starts_with(recording) || utterance == enrolment) continue;
    ASSIGN_OR_RETURN(const Audio audio, Load(utterance));
    rest.append_range(audio.samples);
  }
  std::vector<Clip> tests;
  for (const auto piece :
       rest | std::views::chunk(kTestSamples) | std::views::take(kTestsPerSpeaker)) {
    if (piece.size() < kTestSamples) break;
    tests.push_back({enrolment.speaker, {{std::from_range, piece}, kSampleRateHz}});
  }
  return tests;
}

absl::StatusOr<Clips> LoadClips(const std::filesystem::path& directory) {
  ASSIGN_OR_RETURN(const std::vector<Utterance> utterances, ReadDataSet(directory));
  Clips clips;
  for (const Utterance& utterance : utterances) {
    if (!utterance.id.ends_with("-enrol") ||
        std::ranges::contains(clips.enrolments, utterance.speaker, &Clip::speaker)) {
      continue;
    }
    ASSIGN_OR_RETURN(Audio audio, Load(utterance));
    clips.enrolments.push_back({utterance.speaker, std::move(audio)});
    ASSIGN_OR_RETURN(std::vector<Clip> tests, CutTests(utterance, utterances));
    clips.tests.append_range(tests | std::views::as_rvalue);
  }
  if (clips.tests.empty()) {
    return Error(kTooLittleData, "no recording in {} has an \"-enrol\" utterance and 15 s more",
                 directory.string());
  }
  return clips;
}

Audio WhiteNoise(Random random) {
  Audio noise{.samples = std::vector<float>(60 * kSampleRateHz), .sample_rate_hz = kSampleRateHz};
  std::ranges::generate(noise.samples, [&] { return static_cast<float>(random.Normal()); });
  return noise;
}

// Without an SNR, the clips stay clean.
std::vector<absl::StatusOr<Recording>> AnalyzeInNoise(std::span<const Clip> clips,
                                                      const Audio& noise,
                                                      std::optional<double> snr_db,
                                                      const Random& random) {
  return ParallelMap(clips.size(), [&](std::size_t i) {
    Random draws = random.Fork(i);
    const Audio& clean = clips[i].audio;
    return Recording::Analyze(snr_db ? MixNoise(clean, noise, *snr_db, draws) : clean);
  });
}

absl::StatusOr<Identifier> Enrol(std::span<const Clip> clips, std::optional<double> snr_db,
                                 const Random& random) {
  auto recordings = AnalyzeInNoise(clips, WhiteNoise(random), snr_db, random);
  Enrolments enrolments;
  for (auto&& [clip, recording] : std::views::zip(clips, recordings)) {
    ASSIGN_OR_RETURN(enrolments[clip.speaker].emplace_back(),
                     InContext(clip.speaker, std::move(recording)));
  }
  return Identifier::Create(enrolments);
}

}  // namespace

absl::StatusOr<IdentificationTables> RunIdentificationExperiment(
    const std::filesystem::path& shared, const IdentificationExperiment& experiment) {
  ASSIGN_OR_RETURN(const Audio noise, Load({.path = shared / experiment.noise}));
  ASSIGN_OR_RETURN(const Clips clips, LoadClips(shared / experiment.speech));
  const Random random(experiment.seed);
  ASSIGN_OR_RETURN(const Identifier clean, Enrol(clips.enrolments, std::nullopt, random));
  ASSIGN_OR_RETURN(const Identifier noisy, Enrol(clips.enrolments, kEnrolmentSnrDb, random));

  IdentificationTables tables{.speakers = clips.enrolments.size(),
                              .tests = clips.tests.size(),
                              .rows = {std::from_range, kPaperRows}};
  Progress progress("Identifying", kTestSnrsDb.size() * tables.rows.size() * tables.tests);
  for (const auto [column, snr_db] : std::views::enumerate(kTestSnrsDb)) {
    const auto tests = AnalyzeInNoise(clips.tests, noise, snr_db, random.Fork("tests"));
    for (IdentificationRow& row : tables.rows) {
      const Identifier& identifier = row.noisy_enrolment ? noisy : clean;
      const std::vector<int> right = ParallelMap(tests.size(), [&](std::size_t i) -> int {
        progress.Step();
        return tests[i].ok() &&
               identifier.Identify(*tests[i], row.method).value_or("") == clips.tests[i].speaker;
      });
      row.percent_right[column] = 100.0 * std::ranges::count(right, 1) / tables.tests;
    }
  }
  return tables;
}

}  // namespace earmark
