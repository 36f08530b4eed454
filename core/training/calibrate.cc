#include "core/training/calibrate.h"

#include <cmath>
#include <optional>
#include <ranges>
#include <utility>

#include "core/audio/mix.h"
#include "core/audio/resample.h"
#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/engine/embedding.h"
#include "core/training/augment.h"

namespace earmark {
namespace {

constexpr std::size_t kRounds = 10;

Audio Degrade(const Audio& recording, const Audio& noise, Random& random) {
  constexpr double kShortestSeconds = 1.5;
  Audio audio = recording;
  if (random.Chance(0.5)) {
    const double seconds =
        kShortestSeconds * std::pow(audio.seconds() / kShortestSeconds, random.Uniform(0, 1));
    audio = RandomExcerpt(audio, seconds, random);
  }
  if (random.Chance(0.65)) {
    const double snr_db = random.Uniform(-3, 22);
    audio = MixNoise(audio, noise, snr_db, random);
  }
  return audio;
}

// A recording's embedding by each method; none at all if it fails the quality gates.
std::vector<Embedding> EmbedByEveryMethod(const Audio& audio, const Model& model) {
  const std::span models(&model, 1);
  const auto open = [&](const Input& input) { return Side::Open(input, models, {}, {}); };
  const absl::StatusOr<Side> heard = open(audio);
  if (!heard.ok()) return {};
  // Through a voiceprint, the methods share their two extractions.
  const v1::Voiceprint voiceprint = heard->ToVoiceprint(models);
  const absl::StatusOr<Side> side = open(voiceprint);
  if (!side.ok()) return {};
  std::vector<Embedding> embeddings;
  for (const Method method : kMethodNames | std::views::values) {
    embeddings.push_back(*Embed(*side, model, {.method = method}));
  }
  return embeddings;
}

}  // namespace

absl::StatusOr<CalibrationSet> CalibrationSet::Load(const std::filesystem::path& directory,
                                                    int sample_rate_hz) {
  ASSIGN_OR_RETURN(const TrialSet listed, ReadTrialSet(directory));
  const std::vector<Utterance>& utterances = listed.utterances;
  CalibrationSet set{.trials = listed.pairs};
  for (const Trial& trial : listed.trials) {
    if (!trial.is_target) {
      return Error(kTooLittleData, "{}: calibration needs labelled trials",
                   (directory / "trials").string());
    }
    set.is_target.push_back(*trial.is_target);
  }
  Progress progress("Reading the calibration speech", utterances.size());
  for (auto& loaded : ParallelMap(utterances.size(), [&](std::size_t i) -> absl::StatusOr<Audio> {
         progress.Step();
         ASSIGN_OR_RETURN(const Audio audio, LoadAudio(utterances[i]));
         return Resample(audio, sample_rate_hz);
       })) {
    ASSIGN_OR_RETURN(set.recordings.emplace_back(), std::move(loaded));
  }
  return set;
}

absl::Status Calibrate(const CalibrationSet& set, std::span<const Audio> noises,
                       const Random& random, Model& model) {
  Progress progress("Calibrating", kRounds * set.recordings.size());
  std::array<std::vector<LabelledScore>, kMethodNames.size()> scores;
  for (std::size_t round = 0; round < kRounds; ++round) {
    const Random draws = random.Fork(round);
    const auto embeddings = ParallelMap(set.recordings.size(), [&](std::size_t i) {
      progress.Step();
      Random own = draws.Fork(i);
      const Audio recording = Resample(set.recordings[i], model.sample_rate_hz());
      return EmbedByEveryMethod(Degrade(recording, noises[round % noises.size()], own), model);
    });
    for (const auto& [trial, is_target] : std::views::zip(set.trials, set.is_target)) {
      for (const auto& [by_method, a, b] :
           std::views::zip(scores, embeddings[trial.enrolment], embeddings[trial.probe])) {
        by_method.emplace_back(RawScore(a.projection, b.projection), a.conditions, b.conditions,
                               is_target);
      }
    }
  }
  auto fitted =
      ParallelMap(scores.size(), [&](std::size_t i) { return FitCalibration(scores.at(i)); });
  for (auto&& [calibration, result] : std::views::zip(model.calibrations, fitted)) {
    ASSIGN_OR_RETURN(calibration, std::move(result));
  }
  return absl::OkStatus();
}

}  // namespace earmark
