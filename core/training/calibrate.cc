#include "core/training/calibrate.h"

#include <cmath>
#include <ranges>
#include <utility>

#include "core/audio/mix.h"
#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/engine/embedding.h"
#include "core/math/moments.h"
#include "core/training/augment.h"
#include "core/training/synthetic.h"

namespace earmark {
namespace {

// In each round, every recording is put in one of a few scenes, and the trials within a scene
// count. A scene has one noise. Those of the later rounds also have a channel of their own, and
// are more and smaller, since channels differ in many ways.
constexpr std::size_t kPlainRounds = 10;
constexpr std::size_t kRounds = 18;

struct Scene {
  std::size_t number = 0;
  bool has_channel = false;

  static Scene Draw(std::size_t round, Random& random) {
    constexpr std::size_t kMostInARound = 8;
    const bool has_channel = round >= kPlainRounds;
    return {.number = (round * kMostInARound) + random.Below(has_channel ? kMostInARound : 4),
            .has_channel = has_channel};
  }
};

Audio ThroughOddChannel(Audio audio, const Sounds& sounds, Random channel) {
  const bool has_device = channel.Chance(0.7);
  if (has_device) audio = Convolve(audio, SyntheticDevice(audio.sample_rate_hz, channel).samples);
  return has_device && channel.Chance(0.7) ? audio : sounds.ThroughChannel(audio, channel);
}

Audio PlayInScene(Audio audio, Scene scene, const RecipeSounds& sounds, const Random& scenes,
                  Random& random) {
  constexpr double kShortestSeconds = 1.5;
  if (random.Chance(0.4)) {
    const double seconds =
        kShortestSeconds * std::pow(audio.seconds() / kShortestSeconds, random.Uniform(0, 1));
    audio = RandomExcerpt(audio, seconds, random);
  }
  if (scene.has_channel)
    audio = ThroughOddChannel(audio, sounds.training, scenes.Fork(scene.number).Fork("channel"));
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

absl::StatusOr<UsualSpectra> FitUsualSpectra(const CalibrationSet& set, const Model& model) {
  std::vector<Vector> spectra = ParallelMap(set.recordings.size(), [&](std::size_t i) {
    const absl::StatusOr<Side> side = Open(set.recordings[i], model);
    return side.ok() ? side->Observe(model, /*pmc=*/false).front().spectrum : Vector();
  });
  std::erase_if(spectra, [](const Vector& spectrum) { return spectrum.size() == 0; });
  if (spectra.empty()) return Error(kTooLittleData, "no speech was found to calibrate on");
  return UsualSpectra::Fit(Stack(spectra));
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
                          is_target, scene.has_channel, SharedColour(a->colour, b->colour));
    }
  }
  return scores;
}

absl::Status FitCalibrations(const LabelledTrials& trials, std::span<const Take> takes,
                             const StandIns& stand_ins, Model& model) {
  std::vector<const Model*> judges;
  judges.reserve(trials.speakers.size());
  for (const std::string& speaker : trials.speakers) {
    Model& judge = stand_ins ? stand_ins(speaker) : model;
    judge.usual_spectra = model.usual_spectra;
    judges.push_back(&judge);
  }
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

absl::Status Calibrate(const CalibrationSet& set, const RecipeSounds& sounds, const Random& random,
                       Model& model, const StandIns& stand_ins) {
  Progress progress("Calibrating", kRounds * set.recordings.size());
  const std::size_t count = set.recordings.size();
  const Random scenes = random.Fork("scenes");
  ASSIGN_OR_RETURN(model.usual_spectra, FitUsualSpectra(set, model));
  const std::vector<Take> takes = ParallelMap(kRounds * count, [&](std::size_t i) {
    progress.Step();
    Random own = random.Fork(i);
    const Scene scene = Scene::Draw(i / count, own);
    return Take{
        .scene = scene,
        .side = Hear(PlayInScene(set.recordings[i % count], scene, sounds, scenes, own), model)};
  });
  return FitCalibrations(set.trials, takes, stand_ins, model);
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
