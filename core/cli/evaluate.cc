#include "core/cli/evaluate.h"

#include <print>

#include "core/base/files.h"
#include "core/evaluation/report.h"
#include "core/evaluation/summary.h"

namespace earmark {

absl::Status RunEvaluate(const EvaluateArguments& arguments) {
  ASSIGN_OR_RETURN(const TrialOptions options, arguments.scoring.Options());
  ASSIGN_OR_RETURN(const Engine engine,
                   Engine::Load(arguments.scoring.models, arguments.scoring.engine));
  ASSIGN_OR_RETURN(const Evaluation evaluation, Evaluate(engine, arguments.plan, options));
  ASSIGN_OR_RETURN(const std::string figures,
                   arguments.json ? AsJson(evaluation) : AsText(evaluation));
  std::print("{}", figures);
  if (arguments.report.empty()) return absl::OkStatus();
  return WriteFile(arguments.report, AsHtml(evaluation));
}

}  // namespace earmark
