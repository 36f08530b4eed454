#pragma once

#include <filesystem>
#include <string>

#include "core/engine/engine.h"

namespace earmark {

struct ExtractArguments {
  std::filesystem::path directory;
  std::filesystem::path output;
  std::filesystem::path models = ShippedModelsDirectory();
  // Empty for the widest.
  std::string model;
};

absl::Status RunExtract(const ExtractArguments& arguments);

}  // namespace earmark
