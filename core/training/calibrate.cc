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

// A scene has one noise, and some also a room and microphone of their own.
struct Scene {
  std::size_t number = 0;
  bool has_channel = false;
};

Audio PlayInScene(Audio audio, Scene scene, const RecipeSounds& sounds, const Random& scenes,
                  Random& random) {
  constexpr double kShortestSeconds = 1.5;
  if (random.Chance(0.4)) {
    const double seconds =
        kShortestSeconds * std::pow(audio.seconds() / kShortestSeconds, random.Uniform(0, 1));
    audio = RandomExcerpt(audio, seconds, random);
  }
  Random channel = scenes.Fork(scene.number).Fork("channel");
  if (scene.has_channel) audio = sounds.training.ThroughChannel(audio, channel);
  if (random.Chance(0.5)) {
    Random colour = scenes.Fork(scene.number).Fork("noise");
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
  Scene scene;
  absl::StatusOr<Side> side;
};

// A trial with a side that fails the quality gates has no score to calibrate.
std::vector<LabelledScore> ScoreRounds(const LabelledTrials& trials, std::span<const Take> takes,
                                       std::span<const Model* const> judges, Method method) {
  const auto embeddings =
      ParallelMap(takes.size(), [&](std::size_t i) -> absl::StatusOr<Embedding> {
        RETURN_IF_ERROR(takes[i].side.status());
        return Embed(*takes[i].side, *judges[i % judges.size()], {.method = method});
      });
  std::vector<LabelledScore> scores;
  for (std::size_t first = 0; first < takes.size(); first += trials.speakers.size()) {
    for (const auto& [trial, is_target] : std::views::zip(trials.pairs, trials.is_target)) {
      const Scene scene = takes[first + trial.enrolment].scene;
      if (scene.number != takes[first + trial.probe].scene.number) continue;
      const absl::StatusOr<Embedding>& a = embeddings[first + trial.enrolment];
      const absl::StatusOr<Embedding>& b = embeddings[first + trial.probe];
      if (!a.ok() || !b.ok() || a->model != b->model) continue;
      scores.emplace_back(RawScore(a->projection, b->projection), a->conditions, b->conditions,
                          is_target, scene.has_channel);
    }
  }
  return scores;
}

absl::Status FitCalibrations(const LabelledTrials& trials, std::span<const Take> takes,
                             const StandIns& stand_ins, Model& model) {
  std::vector<const Model*> judges;
  judges.reserve(trials.speakers.size());
  for (const std::string& speaker : trials.speakers)
    judges.push_back(stand_ins ? &stand_ins(speaker) : &model);
  std::vector<std::vector<LabelledScore>> scores;
  for (const Method method : kMethodNames | std::views::values) {
    scores.push_back(ScoreRounds(trials, takes, judges, method));
  }
  auto fitted =
      ParallelMap(scores.size(), [&](std::size_t i) { return FitCalibration(scores.at(i)); });
  for (auto&& [calibration, result] : std::views::zip(model.calibrations, fitted)) {
    ASSIGN_OR_RETURN(calibration, std::move(result));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Calibrate(const CalibrationSet& set, const RecipeSounds& sounds, Channels channels,
                       const Random& random, Model& model, const StandIns& stand_ins) {
  Progress progress("Calibrating", kRounds * set.recordings.size());
  const std::size_t count = set.recordings.size();
  const Random scenes = random.Fork("scenes");
  const std::vector<Audio> recordings = ParallelMap(
      count, [&](std::size_t i) { return Resample(set.recordings[i], model.sample_rate_hz()); });
  const std::vector<Take> takes = ParallelMap(kRounds * count, [&](std::size_t i) {
    progress.Step();
    Random own = random.Fork(i);
    const std::size_t number = i / count * kScenesPerRound + own.Below(kScenesPerRound);
    const Scene scene{.number = number,
                      .has_channel = channels == Channels::kAny && number % 8 == 0};
    return Take{
        .scene = scene,
        .side = Hear(PlayInScene(recordings[i % count], scene, sounds, scenes, own), model)};
  });
  RETURN_IF_ERROR(FitCalibrations(set.trials, takes, stand_ins, model));
  // A rate that a few dozen speakers show can be twice that among others. Trials in shared rooms
  // leave that much margin; without them, aim at half the rate. The tail's unit is a factor of ten.
  if (channels == Channels::kAsRecorded) {
    for (Calibration& each : model.calibrations) each.tail.array() += std::log10(2);
  }
  return absl::OkStatus();
}

absl::Status Calibrate(const LabelledTrials& trials, std::size_t rounds, const VectorSource& source,
                       Model& model, const StandIns& stand_ins) {
  const std::vector<Take> takes = ParallelMap(rounds * trials.speakers.size(), [&](std::size_t i) {
    return Take{.side = Open(BareVector{.values = source(i / trials.speakers.size(),
                                                         i % trials.speakers.size())},
                             model)};
  });
  return FitCalibrations(trials, takes, stand_ins, model);
}

}  // namespace earmark
