// The commands that make a model of what the user already has, short of training one on audio.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "core/engine/engine.h"

namespace earmark {

struct RefitArguments {
  std::filesystem::path directory;
  std::filesystem::path output;
  std::vector<std::filesystem::path> noises;
  std::vector<std::filesystem::path> noisy;
  std::filesystem::path models = ShippedModelsDirectory();
  std::uint64_t seed = 0;
};

absl::Status RunAdapt(const RefitArguments& arguments);
absl::Status RunCalibrate(const RefitArguments& arguments);

// Both name the model after the output's stem.
struct ImportKaldiArguments {
  std::filesystem::path folder;
  std::filesystem::path speech;
  std::filesystem::path output;
  std::filesystem::path models = ShippedModelsDirectory();
  std::uint64_t seed = 0;
};

struct TrainVectorsArguments {
  std::filesystem::path clean;
  std::vector<std::filesystem::path> noisy;
  std::filesystem::path output;
  std::uint64_t seed = 0;
};

absl::Status RunImportKaldi(const ImportKaldiArguments& arguments);
absl::Status RunTrainVectors(const TrainVectorsArguments& arguments);

}  // namespace earmark
