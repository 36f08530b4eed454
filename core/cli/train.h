#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "core/base/status.h"

namespace earmark {

struct TrainArguments {
  std::filesystem::path speech_or_recipe;
  std::filesystem::path speech;
  std::filesystem::path data = ".";
  std::filesystem::path output;
  std::optional<std::uint64_t> seed;
};

absl::Status RunTrain(const TrainArguments& arguments);

}  // namespace earmark
