#include "core/identification/data_sets.h"

#include <ranges>
#include <utility>

#include "core/base/parallel.h"
#include "core/base/progress.h"

namespace earmark {
namespace {

absl::StatusOr<Recording> Open(const Utterance& utterance) {
  ASSIGN_OR_RETURN(const Audio audio, LoadAudio(utterance));
  return Recording::Analyze(audio);
}

absl::StatusOr<Enrolments> ReadEnrolments(std::span<const Utterance> utterances) {
  Progress progress("Reading", utterances.size());
  auto recordings = ParallelMap(utterances.size(), [&](std::size_t i) {
    progress.Step();
    return InContext("enrolment " + utterances[i].id, Open(utterances[i]));
  });
  Enrolments enrolments;
  for (auto&& [utterance, recording] : std::views::zip(utterances, recordings)) {
    ASSIGN_OR_RETURN(enrolments[utterance.speaker].emplace_back(), std::move(recording));
  }
  return enrolments;
}

}  // namespace

absl::StatusOr<Identifier> EnrolAll(std::span<const Utterance> utterances) {
  ASSIGN_OR_RETURN(const Enrolments enrolments, ReadEnrolments(utterances));
  return Identifier::Create(enrolments);
}

std::vector<absl::StatusOr<std::string>> IdentifyAll(const Identifier& identifier,
                                                     std::span<const Utterance> tests,
                                                     IdentificationMethod method) {
  Progress progress("Identifying", tests.size());
  return ParallelMap(tests.size(), [&](std::size_t i) -> absl::StatusOr<std::string> {
    progress.Step();
    ASSIGN_OR_RETURN(const Recording test, Open(tests[i]));
    return identifier.Identify(test, method);
  });
}

}  // namespace earmark
