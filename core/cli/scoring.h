// What the commands that score trials have in common.
#pragma once

#include <filesystem>
#include <string>

#include "core/engine/engine.h"

namespace earmark {

struct ScoringArguments {
  std::filesystem::path models = ShippedModelsDirectory();
  EngineOptions engine;
  TrialOptions trial;
  // A file, or else the name of one that the models have.
  std::string noise_model;

  // `trial`, with the noise model in place.
  [[nodiscard]] absl::StatusOr<TrialOptions> Options() const;
};

}  // namespace earmark
