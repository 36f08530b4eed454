#include "core/cli/learn_noise.h"

#include <algorithm>
#include <cstdio>
#include <print>
#include <ranges>
#include <set>

#include "core/audio/resample.h"
#include "core/base/checks.h"
#include "core/base/files.h"
#include "core/model/noise_file.h"
#include "core/training/coverage.h"
#include "core/training/noise_learning.h"

namespace earmark {
namespace {

// More pairs gain little.
constexpr std::size_t kMostCuts = 2'400;
constexpr std::size_t kMostSnrs = 16;
// A shorter loop would be heard as a buzz.
constexpr double kShortestLoopSeconds = 0.3;
constexpr double kLeastNoiseSeconds = 2;

// All that can be found wrong before the long work begins.
absl::Status Validate(const LearnNoiseArguments& arguments, std::string_view name) {
  RETURN_IF_ERROR(
      CheckName(kInvalidOption, arguments.name.empty() ? "the stem of --output" : "--name", name));
  RETURN_IF_ERROR(CheckRange(kInvalidOption, "the number of SNRs",
                             static_cast<double>(arguments.snrs_db.size()), 1, kMostSnrs));
  for (const float snr_db : arguments.snrs_db) {
    RETURN_IF_ERROR(CheckRange(kInvalidOption, "--snr", snr_db, -10, 40));
  }
  std::error_code absent;
  if (std::filesystem::is_directory(arguments.output, absent)) {
    return Error(kInvalidOption, "--output is a folder, and must be a file");
  }
  for (const std::filesystem::path& path : arguments.noises) {
    if (std::filesystem::equivalent(path, arguments.output, absent)) {
      return Error(kInvalidOption, "--output is the noise itself, which would be overwritten");
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Audio>> ReadNoise(const LearnNoiseArguments& arguments,
                                             std::span<const Model> models) {
  std::vector<Audio> noises;
  double seconds = 0;
  for (const std::filesystem::path& path : arguments.noises) {
    ASSIGN_OR_RETURN(const Audio recording, DecodeFile(path));
    ASSIGN_OR_RETURN(Background found,
                     InContext(path.string(), FindBackground(recording, arguments.source, models)));
    const bool usable = found.noise.seconds() >= kShortestLoopSeconds;
    std::println(stderr, "{}: {:.1f} s of {}{}", path.string(), found.noise.seconds(),
                 found.source == NoiseSource::kAmbient ? "ambient noise, taken whole"
                                                       : "noise from the pauses of its speech",
                 usable ? "" : "; too short to use");
    if (!usable) continue;
    seconds += found.noise.seconds();
    noises.push_back(std::move(found.noise));
  }
  if (seconds >= kLeastNoiseSeconds) return noises;
  return Error(kTooLittleData,
               "there is {:.1f} s of noise, and at least {} s is needed: record more, with nobody "
               "speaking, or pass --source ambient if the voices are the noise",
               seconds, kLeastNoiseSeconds);
}

absl::Status AddEntries(const Model& model, const Corpus& corpus, Noise noise,
                        std::span<const float> snrs_db, const Random& random, NoiseModel& result) {
  for (Audio& recording : noise.recordings) recording = Resample(recording, model.sample_rate_hz());
  ASSIGN_OR_RETURN(const NoiseLearner learner, NoiseLearner::Create(model.extractor, corpus.cuts));
  ASSIGN_OR_RETURN(const std::vector<NoiseEntry> entries, learner.Learn(noise, snrs_db, random));
  for (const NoiseEntry& entry : entries) {
    ASSIGN_OR_RETURN(NoiseEntry recentred, Recentred(entry, model.prior));
    result.entries.push_back(std::move(recentred));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status RunLearnNoise(const LearnNoiseArguments& arguments) {
  NoiseModel result{.name =
                        arguments.name.empty() ? arguments.output.stem().string() : arguments.name};
  RETURN_IF_ERROR(Validate(arguments, result.name));
  const std::vector<float> snrs_db(std::from_range, std::set(std::from_range, arguments.snrs_db));
  const Random random(arguments.seed);
  ASSIGN_OR_RETURN(const Engine engine, Engine::Load(arguments.models));
  ASSIGN_OR_RETURN(const std::span<const Model> models, AudioModels(engine.models()));
  Noise noise{.name = result.name};
  ASSIGN_OR_RETURN(noise.recordings, ReadNoise(arguments, models));
  ASSIGN_OR_RETURN(const std::vector<Utterance> utterances, ReadDataSet(arguments.speech));
  ASSIGN_OR_RETURN(
      const Corpus corpus,
      Corpus::Load(utterances,
                   {.sample_rate_hz = models.front().sample_rate_hz(), .most_cuts = kMostCuts},
                   random.Fork("corpus")));

  for (const Model& model : models) {
    if (!Covers(corpus, model, models)) {
      std::println(stderr, "{}: left out, as --speech holds no speech of its band", model.name);
      continue;
    }
    std::println(stderr, "{}: learning from {} cuts of speech", model.name, corpus.cuts.size());
    RETURN_IF_ERROR(AddEntries(model, corpus.At(model.sample_rate_hz()), noise, snrs_db,
                               random.Fork(model.name), result));
  }
  if (result.entries.empty()) {
    return Error(kTooLittleData, "{} holds no speech that a model can use",
                 arguments.speech.string());
  }
  return WriteFile(arguments.output, SerializeNoiseModel(result));
}

}  // namespace earmark
