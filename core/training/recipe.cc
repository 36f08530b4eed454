#include "core/training/recipe.h"

#include <algorithm>
#include <array>
#include <format>
#include <ranges>
#include <set>
#include <utility>

#include <fnmatch.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/text_format.h>

#include "core/audio/resample.h"
#include "core/base/checks.h"
#include "core/base/files.h"
#include "core/model/extractor_file.h"
#include "core/training/synthetic.h"
#include "default_recipe.h"

namespace earmark {
namespace {

using Patterns = google::protobuf::RepeatedPtrField<std::string>;

class FirstError final : public google::protobuf::io::ErrorCollector {
 public:
  void AddError(int line, int /*column*/, const std::string& message) override {
    status.Update(Error(kInvalidRecipe, "line {}: {}", line + 1, message));
  }

  absl::Status status;
};

absl::Status Validate(const ModelRecipe& model) {
  RETURN_IF_ERROR(CheckName(kInvalidRecipe, "models.name", model.name()));
  RETURN_IF_ERROR(ReadFeatures(model.features()).status());
  RETURN_IF_ERROR(CheckRange(kInvalidRecipe, "components", model.components(), 1, 4096));
  RETURN_IF_ERROR(CheckRange(kInvalidRecipe, "rank", model.rank(), 2, 1024));
  return CheckRange(kInvalidRecipe, "pmc_voices", model.pmc_voices(), 1, 1000);
}

absl::Status Validate(const format::v1::Noise& noise, std::string_view field) {
  RETURN_IF_ERROR(CheckRange(kInvalidRecipe, "drones", noise.drones(), 0, 1000));
  for (const int voices : noise.babble_voices()) {
    RETURN_IF_ERROR(CheckRange(kInvalidRecipe, "babble_voices", voices, 1, 100));
  }
  return CheckRange(kInvalidRecipe, std::format("the number of recordings in {}", field),
                    noise.files_size() + noise.babble_voices_size() + noise.drones(), 1, 1e4);
}

absl::Status Validate(const Recipe& recipe) {
  const auto& augmentation = recipe.augmentation();
  const auto& database = recipe.noise_database();
  absl::Status status;
  const auto check = [&](std::string_view field, double value, double lowest, double highest) {
    status.Update(CheckRange(kInvalidRecipe, field, value, lowest, highest));
  };
  check("cut_seconds", augmentation.cut_seconds(), 2, 60);
  check("the number of speeds", augmentation.speeds_size(), 1, 20);
  for (const float speed : augmentation.speeds()) check("speeds", speed, 0.5, 2);
  check("synthetic_rooms", augmentation.synthetic_rooms(), 0, 1000);
  check("channel_copies", augmentation.channel_copies(), 0, 20);
  for (const auto& weight : recipe.speaker_weights()) check("weight", weight.weight(), 1e-3, 1e3);
  check("the number of noises", database.noises_size(), 1, 100);
  for (const auto& noise : database.noises()) {
    status.Update(CheckName(kInvalidRecipe, "noises.name", noise.name()));
    status.Update(Validate(noise, noise.name()));
  }
  check("the number of snrs_db", database.snrs_db_size(), 1, 20);
  for (const float snr_db : database.snrs_db()) check("snrs_db", snr_db, -20, 60);
  status.Update(Validate(recipe.calibration_noises(), "calibration_noises"));
  check("detector_examples", recipe.detector_examples(), 2, 1e6);
  check("the number of models", recipe.models_size(), 1, 100);
  std::set<std::string> names;
  for (const ModelRecipe& model : recipe.models()) {
    status.Update(Validate(model));
    check("pairs", database.pairs(), 2 * model.rank(), 1e6);
    if (!names.insert(model.name()).second) {
      status.Update(Error(kInvalidRecipe, "two models are named {:?}", model.name()));
    }
  }
  return status;
}

absl::StatusOr<std::vector<Audio>> LoadMatching(const Patterns& patterns,
                                                const std::filesystem::path& data,
                                                int sample_rate_hz) {
  std::vector<Audio> recordings;
  for (const std::string& pattern : patterns) {
    const std::filesystem::path wanted = data / pattern;
    std::set<std::filesystem::path> matches;
    std::error_code no_folder;
    for (const auto& entry : std::filesystem::directory_iterator(wanted.parent_path(), no_folder)) {
      if (fnmatch(wanted.filename().c_str(), entry.path().filename().c_str(), 0) == 0) {
        matches.insert(entry.path());
      }
    }
    if (matches.empty()) return Error(kFileError, "no file matches {}", wanted.string());
    for (const std::filesystem::path& path : matches) {
      ASSIGN_OR_RETURN(const Audio audio, DecodeFile(path));
      recordings.push_back(Resample(audio, sample_rate_hz));
    }
  }
  return recordings;
}

absl::StatusOr<std::vector<Audio>> LoadNoise(const format::v1::Noise& noise,
                                             const std::filesystem::path& data,
                                             const Corpus& corpus, Random& random) {
  constexpr double kDroneSeconds = 15;
  const int rate = corpus.cuts.front().sample_rate_hz;
  ASSIGN_OR_RETURN(std::vector<Audio> recordings, LoadMatching(noise.files(), data, rate));
  for (const int voices : noise.babble_voices()) {
    recordings.push_back(Babble(corpus, voices, random));
  }
  for (int i = 0; i < noise.drones(); ++i) recordings.push_back(Drone(kDroneSeconds, rate, random));
  return recordings;
}

}  // namespace

absl::StatusOr<Recipe> ReadRecipe(const std::filesystem::path& file) {
  ASSIGN_OR_RETURN(const std::string text, ReadTextFile(file));
  Recipe recipe;
  FirstError error;
  google::protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  parser.ParseFromString(text, &recipe);
  RETURN_IF_ERROR(InContext(file.string(), error.status));
  RETURN_IF_ERROR(InContext(file.string(), Validate(recipe)));
  return recipe;
}

Recipe DefaultRecipe() {
  Recipe recipe;
  google::protobuf::TextFormat::ParseFromString(kDefaultRecipe, &recipe);
  return recipe;
}

absl::StatusOr<RecipeSounds> LoadSounds(const Recipe& recipe, const std::filesystem::path& data,
                                        const Corpus& corpus, Random random) {
  const int rate = corpus.cuts.front().sample_rate_hz;
  RecipeSounds sounds;
  ASSIGN_OR_RETURN(sounds.training.rooms, LoadMatching(recipe.augmentation().rooms(), data, rate));
  for (int i = 0; i < recipe.augmentation().synthetic_rooms(); ++i)
    sounds.training.rooms.push_back(SyntheticRoom(rate, random));
  ASSIGN_OR_RETURN(sounds.training.devices,
                   LoadMatching(recipe.augmentation().devices(), data, rate));
  ASSIGN_OR_RETURN(sounds.calibration_noises,
                   LoadNoise(recipe.calibration_noises(), data, corpus, random));
  for (Audio& response :
       std::array{std::span(sounds.training.rooms), std::span(sounds.training.devices)} |
           std::views::join) {
    // Convolve takes a second, and what rings longer is faint.
    response.samples.resize(std::min<std::size_t>(response.samples.size(), rate));
  }
  for (const auto& listed : recipe.noise_database().noises()) {
    Noise noise{.name = listed.name(), .varied = true};
    ASSIGN_OR_RETURN(noise.recordings, LoadNoise(listed, data, corpus, random));
    sounds.training.noises.push_back(std::move(noise));
  }
  return sounds;
}

}  // namespace earmark
