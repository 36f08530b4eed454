#include "server/service/attempts.h"

#include <algorithm>

namespace earmark::server {
namespace {

Time::duration CostOfOne(const AttemptLimits& limits) {
  if (limits.max_failed == 0) return {};
  return Time::duration(std::chrono::seconds(limits.window_seconds)) / limits.max_failed;
}

}  // namespace

AttemptLimiter::AttemptLimiter(const AttemptLimits& limits)
    : cost_(CostOfOne(limits)), credit_(cost_ * (limits.max_failed - 1)) {}

// A success writes nothing. But if a full disk made errors of the failures alone, they would cost
// nothing. So once the store has refused one, each attempt counts as failed until it takes another.
absl::Status AttemptLimiter::Settle(const SpeakerTable& table, const StoredSpeaker& speaker,
                                    bool failed) {
  if (IsOff()) return absl::OkStatus();
  bool charged = false;
  const absl::Status outcome =
      table.ChangeAttempts(speaker, [&](Time forgiven) -> absl::StatusOr<Time> {
        const Time now = Now();
        RETURN_IF_ERROR(CheckAt(forgiven, now));
        charged = failed || store_refused_;
        return charged ? std::max(forgiven, now) + cost_ : forgiven;
      });
  if (charged) store_refused_ = !outcome.ok();
  return outcome.ok() && charged && !failed ? Refund(table, speaker) : outcome;
}

absl::Status AttemptLimiter::Refund(const SpeakerTable& table, const StoredSpeaker& speaker) const {
  if (IsOff()) return absl::OkStatus();
  return table.ChangeAttempts(speaker, [&](Time forgiven) { return forgiven - cost_; });
}

int AttemptLimiter::FailuresOf(const StoredSpeaker& speaker) const {
  const Time::duration owed = speaker.forgiven - Now();
  if (IsOff() || owed <= Time::duration::zero()) return 0;
  return static_cast<int>((owed + cost_ - Time::duration(1)) / cost_);
}

std::optional<Time> AttemptLimiter::UnlockTimeOf(const StoredSpeaker& speaker) const {
  if (Check(speaker).ok()) return std::nullopt;
  return speaker.forgiven - credit_;
}

absl::Status AttemptLimiter::CheckAt(Time forgiven, Time now) const {
  if (IsOff() || forgiven - credit_ <= now) return absl::OkStatus();
  return Error(kTooManyAttempts,
               "too many attempts against this speaker have failed; the next is allowed in {} s",
               std::chrono::ceil<std::chrono::seconds>(forgiven - credit_ - now).count());
}

}  // namespace earmark::server
