#include "core/engine/trial.h"

#include "core/base/checks.h"
#include "core/engine/reasons.h"

namespace earmark {

absl::Status TrialOptions::Validate() const {
  RETURN_IF_ERROR(CheckRange(kInvalidOption, "false_accept_rate", false_accept_rate, 1e-9, 0.5));
  return CheckRange(kInvalidOption, "iterations", iterations, 1, kMaxIterations);
}

absl::StatusOr<Verdict> InconclusiveOrError(const absl::Status& failure) {
  if (IsInconclusive(failure)) return Verdict{.reason = failure};
  return failure;
}

}  // namespace earmark
