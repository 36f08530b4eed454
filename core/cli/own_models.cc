#include "core/cli/own_models.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <print>
#include <ranges>

#include "core/audio/resample.h"
#include "core/base/checks.h"
#include "core/base/files.h"
#include "core/evaluation/mixer.h"
#include "core/model/model_file.h"
#include "core/training/adapt.h"
#include "core/training/calibrate.h"
#include "core/training/coverage.h"
#include "core/training/import_kaldi.h"
#include "core/training/vector_model.h"

namespace earmark {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<std::vector<NoisyVectors>> ReadNoisy(std::span<const fs::path> folders) {
  std::vector<NoisyVectors> noises;
  for (const fs::path& folder : folders) {
    ASSIGN_OR_RETURN(std::vector<Utterance> vectors, ReadDataSet(folder));
    noises.emplace_back(fs::canonical(folder).filename(), std::move(vectors));
  }
  return noises;
}

bool Takes(const Model& model, const Utterance& vector) {
  return !model.extractor.takes_audio() && model.extractor.dimension() == std::ssize(vector.vector);
}

absl::Status Validate(const RefitArguments& arguments, std::span<const Model> models,
                      const Utterance& first) {
  if (fs::exists(arguments.output) && !fs::is_directory(arguments.output))
    return Error(kInvalidOption, "--output is a file, and must be a folder");
  if (first.vector.empty() ? !arguments.noisy.empty() : !arguments.noises.empty())
    return Error(kInvalidOption, "--noise goes with recordings, and --noisy with vectors");
  if (std::ranges::count_if(models, [&](const Model& model) { return Takes(model, first); }) > 1)
    return Error(kInvalidOption,
                 "the vectors fit several models; give the file of theirs as --models");
  if (std::error_code absent; !fs::equivalent(arguments.models, arguments.output, absent))
    return absl::OkStatus();
  for (const Model& model : models) {
    if (const fs::path file = FileOfModel(model.name, arguments.output); !fs::exists(file))
      return Error(kInvalidOption, "to be replaced, model {:?} must be in {}", model.name,
                   file.string());
  }
  return absl::OkStatus();
}

// Each of these two says whether the data suit the model.
absl::StatusOr<bool> RefitOnVectors(std::span<const Utterance> vectors,
                                    const RefitArguments& arguments, bool adapt, Model& model) {
  if (!Takes(model, vectors.front())) return false;
  ASSIGN_OR_RETURN(const std::vector<NoisyVectors> noises, ReadNoisy(arguments.noisy));
  StandIns stand_ins;
  if (adapt) {
    const std::vector speakers(std::from_range,
                               vectors | std::views::transform(&Utterance::speaker));
    const auto open = [&](std::size_t i) {
      return Side::Open(BareVector{.values = vectors[i].vector}, {&model, 1}, {}, {});
    };
    ASSIGN_OR_RETURN(stand_ins, Adapt(speakers, open, model));
  }
  RETURN_IF_ERROR(CalibrateOnVectors(vectors, noises, Random(arguments.seed), model, stand_ins));
  return true;
}

absl::StatusOr<bool> RefitOnAudio(const Corpus& speech, const RefitArguments& arguments, bool adapt,
                                  std::span<const Model> listeners, Model& model) {
  if (!Covers(speech, model, listeners)) return false;
  const Random random = Random(arguments.seed).Fork(model.name);
  const int rate = model.sample_rate_hz();
  ASSIGN_OR_RETURN(const SpeakerFilter wanted, SpeakersOf(model.sex, arguments.directory));
  const Corpus corpus = speech.At(rate).OfSpeakers(wanted);
  if (corpus.cuts.empty()) return false;
  ASSIGN_OR_RETURN(RecipeSounds sounds,
                   LoadSounds(DefaultRecipe(), {}, corpus, random.Fork("sounds")));
  ASSIGN_OR_RETURN(const std::vector<Audio> noises, LoadNoises(arguments.noises));
  for (const Audio& noise : noises) sounds.calibration_noises.push_back(Resample(noise, rate));
  ASSIGN_OR_RETURN(const CalibrationSet set,
                   CalibrationSet::Load(arguments.directory, rate, wanted));
  StandIns stand_ins;
  if (adapt) {
    std::vector<std::string> speakers;
    speakers.reserve(corpus.cuts.size());
    for (const Cut& cut : corpus.cuts) speakers.push_back(corpus.speakers[cut.speaker]);
    const auto open = [&](std::size_t i) {
      const Audio audio = corpus.cuts[i].Play();
      return Side::Open(audio, {&model, 1}, {}, {});
    };
    ASSIGN_OR_RETURN(stand_ins, Adapt(speakers, open, model));
  }
  RETURN_IF_ERROR(Calibrate(set, sounds, random.Fork("calibration"), model, stand_ins));
  // A rate that a few dozen speakers show can be twice that among others, all the more if the model
  // was adapted to them. Stand-ins leave that margin; without them, aim at half the rate.
  if (!adapt) {
    for (Calibration& each : model.calibrations) each.tail.array() += std::log10(2);
  }
  return true;
}

absl::Status Refit(const RefitArguments& arguments, bool adapt) {
  constexpr std::size_t kMostCuts = 6'000;
  ASSIGN_OR_RETURN(std::vector<Model> models, LoadModels(arguments.models));
  ASSIGN_OR_RETURN(const std::vector<Utterance> utterances, ReadDataSet(arguments.directory));
  RETURN_IF_ERROR(Validate(arguments, models, utterances.front()));
  const bool of_vectors = !utterances.front().vector.empty();
  const Random random(arguments.seed);
  std::span<const Model> listeners;
  Corpus corpus;
  if (!of_vectors) {
    ASSIGN_OR_RETURN(listeners, AudioModels(models));
    ASSIGN_OR_RETURN(corpus, Corpus::Load(utterances,
                                          {.sample_rate_hz = models.front().sample_rate_hz(),
                                           .most_cuts = kMostCuts},
                                          random.Fork("corpus")));
  }
  bool any = false;
  for (Model& model : models) {
    ASSIGN_OR_RETURN(
        const bool suits,
        InContext(model.name, of_vectors
                                  ? RefitOnVectors(utterances, arguments, adapt, model)
                                  : RefitOnAudio(corpus, arguments, adapt, listeners, model)));
    std::println(stderr, "{}: {}", model.name,
                 suits ? "fitted anew" : "unchanged, as the data are not of its kind or band");
    any |= suits;
  }
  if (!any)
    return Error(kTooLittleData, "{} holds nothing that a model can use",
                 arguments.directory.string());
  for (const Model& model : models) RETURN_IF_ERROR(SaveModel(model, arguments.output));
  return absl::OkStatus();
}

absl::StatusOr<std::string> NameOfModel(const fs::path& output) {
  if (output.extension() != kModelExtension)
    return Error(kInvalidOption, "--output must end in {}", kModelExtension);
  RETURN_IF_ERROR(CheckName(kInvalidOption, "the stem of --output", output.stem().string()));
  return output.stem().string();
}

}  // namespace

absl::Status RunAdapt(const RefitArguments& arguments) { return Refit(arguments, true); }
absl::Status RunCalibrate(const RefitArguments& arguments) { return Refit(arguments, false); }

absl::Status RunImportKaldi(const ImportKaldiArguments& arguments) {
  ASSIGN_OR_RETURN(const std::string name, NameOfModel(arguments.output));
  ASSIGN_OR_RETURN(const std::vector<Model> lenders, LoadModels(arguments.models));
  ASSIGN_OR_RETURN(const Model model, ImportKaldi(name, arguments.folder, arguments.speech, lenders,
                                                  Random(arguments.seed)));
  return SaveModel(model, arguments.output.parent_path());
}

absl::Status RunTrainVectors(const TrainVectorsArguments& arguments) {
  ASSIGN_OR_RETURN(const std::string name, NameOfModel(arguments.output));
  ASSIGN_OR_RETURN(const std::vector<Utterance> clean, ReadDataSet(arguments.clean));
  ASSIGN_OR_RETURN(const std::vector<NoisyVectors> noises, ReadNoisy(arguments.noisy));
  ASSIGN_OR_RETURN(const Model model,
                   TrainVectorModel(name, clean, noises, Random(arguments.seed)));
  return SaveModel(model, arguments.output.parent_path());
}

}  // namespace earmark
