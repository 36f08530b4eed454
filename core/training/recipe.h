#pragma once

#include <filesystem>
#include <vector>

#include "core/training/sounds.h"
#include "earmark/format/v1/recipe.pb.h"

namespace earmark {

using Recipe = format::v1::Recipe;
using ModelRecipe = format::v1::ModelRecipe;

inline constexpr Reason kInvalidRecipe{absl::StatusCode::kInvalidArgument, "INVALID_RECIPE"};

// Parses and validates a recipe, so that a mistake shows before the work starts.
absl::StatusOr<Recipe> ReadRecipe(const std::filesystem::path& file);

// models/recipes/default.txtpb, which names no file and no speech.
[[nodiscard]] Recipe DefaultRecipe();

// The recordings that a recipe names, at one sample rate.
struct RecipeSounds {
  // With the database's noises.
  Sounds training;
  std::vector<Audio> calibration_noises;
};

// `corpus` sets the rate, and lends the voices for babble.
absl::StatusOr<RecipeSounds> LoadSounds(const Recipe& recipe, const std::filesystem::path& data,
                                        const Corpus& corpus, Random random);

}  // namespace earmark
