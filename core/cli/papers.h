#pragma once

#include <filesystem>
#include <string>

#include "core/engine/engine.h"

namespace earmark {

struct PapersArguments {
  std::filesystem::path recipe;
  std::filesystem::path data;
  std::filesystem::path models = ShippedModelsDirectory();
  // Empty for the widest.
  std::string model;
  // Where to write the plot, if anywhere.
  std::filesystem::path plot;
};

// Prints the tables of both papers as Markdown, each figure measured anew beside the paper's own.
absl::Status RunPapers(const PapersArguments& arguments);

}  // namespace earmark
