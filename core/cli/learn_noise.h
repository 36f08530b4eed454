#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/engine/engine.h"
#include "core/training/background.h"

namespace earmark {

inline constexpr auto kNoiseSourceNames = std::to_array<std::pair<std::string_view, NoiseSource>>({
    {"auto", NoiseSource::kEither},
    {"ambient", NoiseSource::kAmbient},
    {"pauses", NoiseSource::kPauses},
});

struct LearnNoiseArguments {
  std::vector<std::filesystem::path> noises;
  std::filesystem::path speech;
  std::filesystem::path output;
  std::vector<float> snrs_db{0, 5, 10, 15, 20};
  // Empty for the output's stem.
  std::string name;
  NoiseSource source = NoiseSource::kEither;
  std::filesystem::path models = ShippedModelsDirectory();
  std::uint64_t seed = 0;
};

absl::Status RunLearnNoise(const LearnNoiseArguments& arguments);

}  // namespace earmark
