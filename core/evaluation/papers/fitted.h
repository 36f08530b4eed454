// What the first paper's systems learn from the training speech.
#pragma once

#include <array>
#include <filesystem>

#include "core/evaluation/mixer.h"
#include "core/evaluation/papers/verification.h"
#include "core/model/model.h"

namespace earmark::papers {

struct Fitted {
  Backend clean_backend;
  Backend multi_style_backend;
  // By condition and system.
  std::array<std::array<AffineMap, kSystems.size()>, kConditions> chains;
};

// What to add to a recording in one of the kConditions. The Mixer holds kNoises.
[[nodiscard]] NoiseChoice NoiseOf(std::size_t condition);

absl::StatusOr<Fitted> Fit(const Model& model, const std::filesystem::path& recipe_file,
                           const std::filesystem::path& shared, const Mixer& mixer);

}  // namespace earmark::papers
