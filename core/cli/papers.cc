#include "core/cli/papers.h"

#include <print>

#include "core/base/files.h"
#include "core/evaluation/papers/comparison.h"

namespace earmark {

absl::Status RunPapers(const PapersArguments& arguments) {
  ASSIGN_OR_RETURN(const Engine engine, Engine::Load(arguments.models));
  ASSIGN_OR_RETURN(const Model* model, engine.ChooseModel([](const Model&) { return true; },
                                                          {.model = arguments.model}));
  ASSIGN_OR_RETURN(const papers::VerificationTables verification,
                   papers::RunVerification(*model, arguments.recipe, arguments.data));
  std::print("{}", papers::AsMarkdown(verification));
  ASSIGN_OR_RETURN(const IdentificationTables identification,
                   RunIdentificationExperiment(arguments.data));
  std::print("{}", papers::AsMarkdown(identification));
  if (arguments.plot.empty()) return absl::OkStatus();
  return WriteFile(arguments.plot, papers::AsSvg(verification));
}

}  // namespace earmark
