#include "core/cli/identify.h"

#include <cstdio>
#include <print>
#include <ranges>

#include "core/identification/data_sets.h"

namespace earmark {

absl::Status RunIdentify(const IdentifyArguments& arguments) {
  ASSIGN_OR_RETURN(const std::vector<Utterance> enrolments, ReadDataSet(arguments.enrolments));
  ASSIGN_OR_RETURN(const std::vector<Utterance> tests, ReadDataSet(arguments.tests));
  ASSIGN_OR_RETURN(const Identifier identifier, EnrolAll(enrolments));
  if (identifier.band() == Band::kNarrow) {
    std::println(stderr, "not every enrolment is wideband, so only sound below 3.8 kHz is used");
  }
  const auto answers = IdentifyAll(identifier, tests, arguments.method);
  for (const auto& [test, answer] : std::views::zip(tests, answers)) {
    std::println("{} {}", test.id, answer.value_or("<none>"));
    if (!answer.ok()) {
      std::println(stderr, "not identified: {}: {}", test.id, MessageOf(answer.status()));
    }
  }
  return absl::OkStatus();
}

}  // namespace earmark
