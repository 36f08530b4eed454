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

// In each round, every recording is put in one of a few scenes, and the trials within a scene
// count.
constexpr std::size_t kRounds = 12;
constexpr std::size_t kScenesPerRound = 4;

// A scene has one noise, and every eighth one also a room and microphone of its own.
bool HasChannel(std::size_t scene) { return scene % 8 == 0; }

Audio PlayInScene(Audio audio, std::size_t scene, const RecipeSounds& sounds, const Random& scenes,
                  Random& random) {
  constexpr double kShortestSeconds = 1.5;
  if (random.Chance(0.4)) {
    const double seconds =
        kShortestSeconds * std::pow(audio.seconds() / kShortestSeconds, random.Uniform(0, 1));
    audio = RandomExcerpt(audio, seconds, random);
  }
  Random channel = scenes.Fork(scene).Fork("channel");
  if (HasChannel(scene)) audio = sounds.training.ThroughChannel(audio, channel);
  if (random.Chance(0.5)) {
    Random colour = scenes.Fork(scene).Fork("noise");
    const Audio excerpt =
        RandomExcerpt(colour.Pick(sounds.calibration_noises), audio.seconds(), random);
    const double snr_db = random.Uniform(-3, 22);
    audio = MixNoise(audio, Vary(excerpt, colour), snr_db, random);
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

// One recording in one round.
struct Take {
  std::size_t scene = 0;
  absl::StatusOr<Side> side;
};

// A trial with a side that fails the quality gates has no score to calibrate.
std::vector<LabelledScore> ScoreRounds(const CalibrationSet& set, std::span<const Take> takes,
                                       const Model& model, Method method) {
  const auto embeddings =
      ParallelMap(takes.size(), [&](std::size_t i) -> absl::StatusOr<Embedding> {
        RETURN_IF_ERROR(takes[i].side.status());
        return Embed(*takes[i].side, model, {.method = method});
      });
  std::vector<LabelledScore> scores;
  for (std::size_t first = 0; first < takes.size(); first += set.recordings.size()) {
    for (const auto& [trial, is_target] : std::views::zip(set.trials, set.is_target)) {
      const std::size_t scene = takes[first + trial.enrolment].scene;
      if (scene != takes[first + trial.probe].scene) continue;
      const absl::StatusOr<Embedding>& a = embeddings[first + trial.enrolment];
      const absl::StatusOr<Embedding>& b = embeddings[first + trial.probe];
      if (!a.ok() || !b.ok()) continue;
      scores.emplace_back(RawScore(a->projection, b->projection), a->conditions, b->conditions,
                          is_target, HasChannel(scene));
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

absl::Status Calibrate(const CalibrationSet& set, const RecipeSounds& sounds, const Random& random,
                       Model& model) {
  Progress progress("Calibrating", kRounds * set.recordings.size());
  const std::size_t count = set.recordings.size();
  const Random scenes = random.Fork("scenes");
  const std::vector<Audio> recordings = ParallelMap(
      count, [&](std::size_t i) { return Resample(set.recordings[i], model.sample_rate_hz()); });
  const std::vector<Take> takes = ParallelMap(kRounds * count, [&](std::size_t i) {
    progress.Step();
    Random own = random.Fork(i);
    const std::size_t scene = i / count * kScenesPerRound + own.Below(kScenesPerRound);
    return Take{
        .scene = scene,
        .side = Hear(PlayInScene(recordings[i % count], scene, sounds, scenes, own), model)};
  });
  std::vector<std::vector<LabelledScore>> scores;
  for (const Method method : kMethodNames | std::views::values) {
    scores.push_back(ScoreRounds(set, takes, model, method));
  }
  auto fitted =
      ParallelMap(scores.size(), [&](std::size_t i) { return FitCalibration(scores.at(i)); });
  for (auto&& [calibration, result] : std::views::zip(model.calibrations, fitted)) {
    ASSIGN_OR_RETURN(calibration, std::move(result));
  }
  return absl::OkStatus();
}

}  // namespace earmark
