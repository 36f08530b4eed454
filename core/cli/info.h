#pragma once

#include <filesystem>

#include "core/engine/engine.h"

namespace earmark {

struct InfoArguments {
  std::filesystem::path models = ShippedModelsDirectory();
};

absl::Status RunInfo(const InfoArguments& arguments);

}  // namespace earmark
