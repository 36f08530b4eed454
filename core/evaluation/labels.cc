#include "core/evaluation/labels.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <string_view>
#include <utility>

#include "core/data/list_file.h"

namespace earmark {
namespace {

// Names that stand for the same person, as disjoint sets.
class People {
 public:
  void Join(std::string_view a, std::string_view b) {
    a = Root(a);
    b = Root(b);
    if (a != b) parents_[b] = a;
  }

  // From 0, in the order of asking, once all have been joined.
  int Number(std::string_view name) {
    return numbers_.try_emplace(Root(name), numbers_.size()).first->second;
  }

 private:
  std::string_view Root(std::string_view name) {
    std::string_view root = name;
    while (parents_.contains(root)) root = parents_[root];
    while (name != root) name = std::exchange(parents_[name], root);
    return root;
  }

  std::map<std::string_view, std::string_view> parents_;
  std::map<std::string_view, int> numbers_;
};

}  // namespace

absl::StatusOr<std::vector<Label>> LabelTrials(const TrialSet& set) {
  const auto speaker = [&](std::size_t recording) -> std::string_view {
    return set.utterances[recording].speaker;
  };
  std::vector<Label> labels(set.trials.size());
  People people;
  for (auto [label, trial, pair] : std::views::zip(labels, set.trials, set.pairs)) {
    label.is_target = IsTarget(set, trial, pair);
    if (label.is_target) people.Join(speaker(pair.enrolment), speaker(pair.probe));
  }
  for (auto [label, pair] : std::views::zip(labels, set.pairs)) {
    label.enrolment_speaker = people.Number(speaker(pair.enrolment));
    label.test_speaker = people.Number(speaker(pair.probe));
  }
  const auto targets = std::ranges::count_if(labels, &Label::is_target);
  if (targets == 0 || targets == std::ssize(labels)) {
    return Error(kInvalidDataSet,
                 "{} of the {} trials are targets, and errors can be measured only with both "
                 "targets and impostors; label the trials, or name the speakers in utt2spk",
                 targets, labels.size());
  }
  return labels;
}

}  // namespace earmark
