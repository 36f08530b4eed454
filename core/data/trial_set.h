#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

#include "core/data/trials.h"

namespace earmark {

// The numbers of a trial's two recordings.
struct TrialPair {
  std::size_t enrolment;
  std::size_t probe;
};

// A data set with the trials of its file `trials`.
struct TrialSet {
  std::vector<Utterance> utterances;
  std::vector<Trial> trials;
  // For each trial, the places of its two sides among the utterances.
  std::vector<TrialPair> pairs;
};

absl::StatusOr<TrialSet> ReadTrialSet(const std::filesystem::path& directory);

// By the trial's label, or else by its two speakers.
[[nodiscard]] bool IsTarget(const TrialSet& set, const Trial& trial, TrialPair pair);

}  // namespace earmark
