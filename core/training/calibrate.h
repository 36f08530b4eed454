// Fits a model's calibration for every method, on trials that are run by the path that serves them.
#pragma once

#include <functional>
#include <span>

#include "core/base/random.h"
#include "core/model/model.h"
#include "core/training/labelled_trials.h"
#include "core/training/recipe.h"

namespace earmark {

// A model flatters the speakers that it was fitted on. So this may give, for each speaker, one like
// it that has not heard them; only the trials within one such model then count.
using StandIns = std::function<Model&(const std::string& speaker)>;

// The trials are run several times over, with the recordings shortened and noise added at random.
// `set` is at the model's rate, and also says which spectra are usual.
// The two sides of a trial share their noise, and at times their channel, which is the case that
// most favours an impostor.
absl::Status Calibrate(const CalibrationSet& set, const RecipeSounds& sounds, const Random& random,
                       Model& model, const StandIns& stand_ins = {});

// For a model that takes only vectors. The trials are run once in each round.
using VectorSource =
    std::function<std::span<const float>(std::size_t round, std::size_t recording)>;
absl::Status Calibrate(const LabelledTrials& trials, std::size_t rounds, const VectorSource& source,
                       Model& model, const StandIns& stand_ins = {});

}  // namespace earmark
