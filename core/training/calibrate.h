#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "core/base/random.h"
#include "core/data/trial_set.h"
#include "core/model/model.h"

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
// several times over, with the recordings shortened and `noises` added at random. Both sides of a
// trial always get the same noise, which is the case that most favours an impostor.
absl::Status Calibrate(const CalibrationSet& set, std::span<const Audio> noises,
                       const Random& random, Model& model);

}  // namespace earmark
