#pragma once

#include <filesystem>

#include "core/cli/scoring.h"
#include "core/evaluation/evaluation.h"

namespace earmark {

struct EvaluateArguments {
  EvaluationPlan plan;
  ScoringArguments scoring;
  bool json = false;
  // Where to write an HTML page, if anywhere.
  std::filesystem::path report;
};

absl::Status RunEvaluate(const EvaluateArguments& arguments);

}  // namespace earmark
