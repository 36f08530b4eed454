#pragma once

#include <filesystem>

#include "core/training/recipe.h"

namespace earmark {

// Trains each model of the recipe on all cores, and writes it to `output` as <name>.model. The
// recipe's paths are relative to `data`. A run that was interrupted is taken up where it stopped.
absl::Status Train(const Recipe& recipe, const std::filesystem::path& data,
                   const std::filesystem::path& output);

}  // namespace earmark
