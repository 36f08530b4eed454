#pragma once

#include <vector>

#include "core/data/trial_set.h"
#include "core/evaluation/metrics.h"

namespace earmark {

// A label for each trial. The list and the data set's speakers each make up for the other: a trial
// that is not labelled is a target if its speakers are one, and the two sides of a target are one
// speaker whatever they are called. It is an error to have no target or no impostor.
absl::StatusOr<std::vector<Label>> LabelTrials(const TrialSet& set);

}  // namespace earmark
