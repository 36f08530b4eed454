#include "server/service/claim.h"

#include <utility>

namespace earmark::server {

absl::StatusOr<Claim> Claim::OfSpeaker(Call& call, std::string_view id) {
  ASSIGN_OR_RETURN(StoredSpeaker speaker, call.FindSpeaker(id));
  RETURN_IF_ERROR(call.attempts.Check(speaker));
  return Claim(call, nullptr, std::move(speaker));
}

absl::Status Claim::Commit() {
  if (!speaker_ || committed_) return absl::OkStatus();
  RETURN_IF_ERROR(call_->attempts.Settle(call_->tenant.speakers, *speaker_, /*failed=*/true));
  committed_ = true;
  return absl::OkStatus();
}

absl::StatusOr<v1::Verdict> Claim::Conclude(const Verdict& verdict) {
  const SpeakerTable& table = call_->tenant.speakers;
  if (committed_) {
    if (verdict.convincing) RETURN_IF_ERROR(call_->attempts.Refund(table, *speaker_));
  } else if (speaker_ && verdict.decision != Decision::kInconclusive) {
    RETURN_IF_ERROR(call_->attempts.Settle(table, *speaker_, /*failed=*/!verdict.convincing));
  }
  return call_->Publish(verdict);
}

}  // namespace earmark::server
