#include "core/cli/score.h"

#include <cstdio>
#include <print>
#include <ranges>
#include <set>

#include "core/engine/trial_list.h"

namespace earmark {

absl::Status RunScore(const ScoreArguments& arguments) {
  ASSIGN_OR_RETURN(const TrialOptions options, arguments.scoring.Options());
  ASSIGN_OR_RETURN(const TrialSet set, ReadTrialSet(arguments.directory));
  ASSIGN_OR_RETURN(const Engine engine,
                   Engine::Load(arguments.scoring.models, arguments.scoring.engine));
  const auto open = [&](std::size_t i) { return Open(engine, set.utterances[i], options.model); };
  ASSIGN_OR_RETURN(const std::vector<Verdict> verdicts,
                   VerifyAll(engine, open, set.pairs, options));

  std::set<std::string_view> reported;
  for (const auto& [trial, verdict] : std::views::zip(set.trials, verdicts)) {
    if (verdict.decision != Decision::kInconclusive) {
      std::println("{} {} {:.4f}", trial.enrolment, trial.test, verdict.score);
      continue;
    }
    std::println("{} {} nan", trial.enrolment, trial.test);
    if (reported.insert(MessageOf(verdict.reason)).second) {
      std::println(stderr, "not scored: {}", MessageOf(verdict.reason));
    }
  }
  return absl::OkStatus();
}

}  // namespace earmark
