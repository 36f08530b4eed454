// Identification of recordings on disk, on all cores.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/data/data_set.h"
#include "core/identification/identifier.h"

namespace earmark {

// Enrols each speaker on all of their utterances. One that cannot be used is an error.
absl::StatusOr<Identifier> EnrolAll(std::span<const Utterance> utterances);

// For each test, its speaker or why there is no answer.
[[nodiscard]] std::vector<absl::StatusOr<std::string>> IdentifyAll(const Identifier& identifier,
                                                                   std::span<const Utterance> tests,
                                                                   IdentificationMethod method);

}  // namespace earmark
