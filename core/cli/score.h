#pragma once

#include <filesystem>

#include "core/cli/scoring.h"

namespace earmark {

struct ScoreArguments {
  std::filesystem::path directory;
  ScoringArguments scoring;
};

// Prints "enrolment test score" for each trial. One that cannot be scored gets "nan", and its
// reason goes to standard error.
absl::Status RunScore(const ScoreArguments& arguments);

}  // namespace earmark
