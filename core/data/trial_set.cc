#include "core/data/trial_set.h"

#include <algorithm>

namespace earmark {

absl::StatusOr<TrialSet> ReadTrialSet(const std::filesystem::path& directory) {
  TrialSet set;
  ASSIGN_OR_RETURN(set.utterances, ReadDataSet(directory));
  ASSIGN_OR_RETURN(set.trials, ReadTrials(directory / "trials", set.utterances));
  const auto place = [&](const std::string& id) -> std::size_t {
    return std::ranges::lower_bound(set.utterances, id, {}, &Utterance::id) -
           set.utterances.begin();
  };
  for (const Trial& trial : set.trials)
    set.pairs.emplace_back(place(trial.enrolment), place(trial.test));
  return set;
}

bool IsTarget(const TrialSet& set, const Trial& trial, TrialPair pair) {
  return trial.is_target.value_or(set.utterances[pair.enrolment].speaker ==
                                  set.utterances[pair.probe].speaker);
}

}  // namespace earmark
