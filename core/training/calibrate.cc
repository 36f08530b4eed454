#include "core/training/calibrate.h"

#include <cmath>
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

absl::StatusOr<Side> Open(const Input& input, const Model& model) {
  return Side::Open(input, {&model, 1}, {}, {});
}

// Through a voiceprint, so that all methods share its two extractions.
absl::StatusOr<Side> Hear(const Audio& audio, const Model& model) {
  ASSIGN_OR_RETURN(const Side heard, Open(audio, model));
  const v1::Voiceprint voiceprint = heard.ToVoiceprint({&model, 1});
  return Open(voiceprint, model);
}

// The scores of every round's trials, but for those with a side that fails the quality gates.
std::vector<LabelledScore> ScoreRounds(const CalibrationSet& set,
                                       std::span<const absl::StatusOr<Side>> sides,
                                       const Model& model, Method method) {
  const auto embeddings =
      ParallelMap(sides.size(), [&](std::size_t i) -> absl::StatusOr<Embedding> {
        RETURN_IF_ERROR(sides[i].status());
        return Embed(*sides[i], model, {.method = method});
      });
  std::vector<LabelledScore> scores;
  for (const auto round : embeddings | std::views::chunk(set.recordings.size())) {
    for (const auto& [trial, is_target] : std::views::zip(set.trials, set.is_target)) {
      const absl::StatusOr<Embedding>& a = round[trial.enrolment];
      const absl::StatusOr<Embedding>& b = round[trial.probe];
      if (!a.ok() || !b.ok()) continue;
      scores.emplace_back(RawScore(a->projection, b->projection), a->conditions, b->conditions,
                          is_target);
    }
  }
  return scores;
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
  const std::size_t count = set.recordings.size();
  const auto sides = ParallelMap(kRounds * count, [&](std::size_t i) {
    progress.Step();
    Random own = random.Fork(i);
    const Audio recording = Resample(set.recordings[i % count], model.sample_rate_hz());
    return Hear(Degrade(recording, noises[i / count % noises.size()], own), model);
  });
  std::vector<std::vector<LabelledScore>> scores;
  for (const Method method : kMethodNames | std::views::values) {
    scores.push_back(ScoreRounds(set, sides, model, method));
  }
  auto fitted =
      ParallelMap(scores.size(), [&](std::size_t i) { return FitCalibration(scores.at(i)); });
  for (auto&& [calibration, result] : std::views::zip(model.calibrations, fitted)) {
    ASSIGN_OR_RETURN(calibration, std::move(result));
  }
  return absl::OkStatus();
}

}  // namespace earmark
