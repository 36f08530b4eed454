// Many inputs against many, with the scores that Engine::Verify would give.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/engine/engine.h"

namespace earmark {

struct BatchScores {
  // [enrolments x probes], row after row. NaN where a trial would be inconclusive.
  std::vector<float> scores;
  // For each input, why it cannot be judged; or OK.
  std::vector<absl::Status> enrolments;
  std::vector<absl::Status> probes;
};

// A malformed input is an error. So is what `may_go_on` returns, which is asked between inputs.
absl::StatusOr<BatchScores> ScoreBatch(
    const Engine& engine, std::span<const Input> enrolments, std::span<const Input> probes,
    const TrialOptions& options, const std::function<absl::Status()>& may_go_on = absl::OkStatus);

}  // namespace earmark
