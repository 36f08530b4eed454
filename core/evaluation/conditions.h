// The states that a data set's recordings are put in before they are judged.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/data/trial_set.h"
#include "core/engine/engine.h"
#include "core/evaluation/mixer.h"

namespace earmark {

// What is done to the recordings in every condition.
struct Treatment {
  // Only so much of the start of the test side is kept.
  std::optional<double> test_seconds;
  // Whether the enrolment side gets the condition's noise too.
  bool noisy_enrolment = false;
  // Whether both sides go through a telephone line, after the noise.
  bool g711 = false;
};

struct Condition {
  // Nothing for the recordings as they are.
  std::optional<NoiseChoice> added;
  std::string noise_name;
  // To be used in place of the database, if not null.
  std::shared_ptr<const NoiseModel> learned;
};

// The voiceprints of a data set's trials in several conditions, which any method can then judge.
class ConditionedTrials {
 public:
  // `model` is as in TrialOptions. `engine` must outlive the result.
  ConditionedTrials(const Engine& engine, const TrialSet& set, const Mixer& mixer,
                    std::span<const Condition> conditions, const Treatment& treatment,
                    const std::string& model);

  // The verdicts that the server would give in the condition of this number.
  absl::StatusOr<std::vector<Verdict>> Judge(std::size_t condition,
                                             const TrialOptions& options) const;

 private:
  // One for each condition.
  using Voiceprints = std::vector<absl::StatusOr<v1::Voiceprint>>;
  class Extraction;

  const Engine* engine_;
  // A recording may be an enrolment in one trial and a test in another, so each has two sides.
  std::vector<Voiceprints> sides_;
  std::vector<TrialPair> pairs_;  // Of sides.
};

}  // namespace earmark
