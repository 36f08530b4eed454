// A data set's lists, with a form feed after each.
#include <array>
#include <filesystem>
#include <ranges>

#include "core/data/trial_set.h"
#include "tests/fuzz/target.h"
#include "tests/support/folders.h"

namespace earmark::fuzz {
namespace {

absl::Status Run(std::string_view text) {
  constexpr std::array kNames{"wav.scp", "trials", "segments", "utt2spk"};
  static const TemporaryFolder folder;
  for (const char* name : kNames) std::filesystem::remove(folder.path() / name);
  for (const auto& [name, part] : std::views::zip(kNames, std::views::split(text, '\f'))) {
    folder.Write(name, std::string_view(part));
  }
  ASSIGN_OR_RETURN(const TrialSet set, ReadTrialSet(folder.path()));
  Require(set.trials.size() == set.pairs.size());
  for (const auto& [trial, pair] : std::views::zip(set.trials, set.pairs)) {
    Require(set.utterances.at(pair.enrolment).id == trial.enrolment);
    Require(set.utterances.at(pair.probe).id == trial.test);
  }
  for (const Utterance& utterance : set.utterances) {
    const auto [start, end] = utterance.segment.value_or(Segment{});
    Require(!utterance.speaker.empty() && start >= 0 && start < end);
  }
  return absl::OkStatus();
}

}  // namespace

Target MakeTarget() {
  const std::string all = "r r.wav\fa b target\nb a imp\fa r 0 1.5\nb r 2 -1\fa ann\nb bob";
  return {.seeds = {"a a.wav\r\nb \"b b.wav\"\fa b", "a a.wav\nb b.wav\f1 a b\n0 b a", all},
          .run = Run};
}

}  // namespace earmark::fuzz
