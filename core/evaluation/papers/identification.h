// Tables 1 and 2 of Bellot, Matrouf, Merlin and Bonastre, "Additive and convolutional noises
// compensation for speaker recognition" (2000), on other speech and noise.
//
// A speaker is enrolled on the first of their utterances whose id ends in "-enrol". The tests are
// up to three 15 s pieces of the rest of that recording, so there is one microphone, as in the
// paper. A noisy enrolment has white noise at 8 dB.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <vector>

#include "core/base/status.h"
#include "core/identification/method.h"

namespace earmark {

struct IdentificationExperiment {
  // Both are relative to the shared folder. The noise is that of the tests.
  std::filesystem::path speech = "speech/test";
  std::filesystem::path noise = "noise/test/crowd-bar-belgrade.opus";
  std::uint64_t seed = 0;
};

struct IdentificationRow {
  IdentificationMethod method;
  bool noisy_enrolment;  // False in table 1, and true in table 2.
  // With clean tests, at 15 dB and at 8 dB. A test that gets no answer counts as wrong.
  std::array<double, 3> paper_percent_right;
  std::array<double, 3> percent_right{};
};

struct IdentificationTables {
  std::size_t speakers = 0;
  std::size_t tests = 0;                // Behind each figure.
  std::vector<IdentificationRow> rows;  // In the paper's order.
};

absl::StatusOr<IdentificationTables> RunIdentificationExperiment(
    const std::filesystem::path& shared, const IdentificationExperiment& experiment = {});

}  // namespace earmark
