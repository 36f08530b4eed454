#pragma once

#include <filesystem>
#include <vector>

#include "core/base/random.h"
#include "core/data/trial_set.h"
#include "core/model/model.h"
#include "core/training/recipe.h"

namespace earmark {

// Labelled trials among speakers that the model was not trained on, with their audio.
struct CalibrationSet {
  std::vector<Audio> recordings;
  std::vector<TrialPair> trials;
  std::vector<bool> is_target;

  static absl::StatusOr<CalibrationSet> Load(const std::filesystem::path& directory,
                                             int sample_rate_hz);
};

// Fits the model's calibration for every method. The trials are run by the path that serves them,
// several times over, with the recordings shortened and noise added at random. The two sides of a
// trial share their noise, and at times their channel, which is the case that most favours an
// impostor.
absl::Status Calibrate(const CalibrationSet& set, const RecipeSounds& sounds, const Random& random,
                       Model& model);

}  // namespace earmark
