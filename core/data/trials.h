#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/status.h"
#include "core/data/data_set.h"

namespace earmark {

// Two utterances to compare, by id.
struct Trial {
  std::string enrolment;
  std::string test;
  std::optional<bool> is_target;  // Whether they are one speaker, if the list says.

  bool operator==(const Trial&) const = default;
};

// Reads lines of `enrolment test`, in order. The label comes last (Kaldi), first (VoxCeleb) or not
// at all, in the same place on every line.
// An id that is not one of `utterances` is an error that names its line.
absl::StatusOr<std::vector<Trial>> ReadTrials(const std::filesystem::path& file,
                                              std::span<const Utterance> utterances);

}  // namespace earmark
