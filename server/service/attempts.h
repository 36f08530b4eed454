// The limit on failed attempts against a stored speaker.
//
// Each failure costs window / max_failed of time, and the store keeps the moment at which all will
// have been paid off. No attempt is allowed that could put that moment more than a window away.
#pragma once

#include <atomic>
#include <optional>

#include "server/service/limits.h"
#include "server/store/speaker_table.h"

namespace earmark::server {

inline constexpr Reason kTooManyAttempts{absl::StatusCode::kResourceExhausted, "TOO_MANY_ATTEMPTS"};

// Thread-safe.
class AttemptLimiter {
 public:
  explicit AttemptLimiter(const AttemptLimits& limits);

  // Spares the work of a trial whose verdict Settle would withhold.
  [[nodiscard]] absl::Status Check(const StoredSpeaker& speaker) const {
    return CheckAt(speaker.forgiven, Now());
  }

  // Must succeed before the caller learns anything of a trial. Successes wait in the same line as
  // failures, so that among many attempts at once a lucky one cannot overtake the others.
  absl::Status Settle(const SpeakerTable& table, const StoredSpeaker& speaker, bool failed);

  // Takes back one failure that Settle has counted.
  [[nodiscard]] absl::Status Refund(const SpeakerTable& table, const StoredSpeaker& speaker) const;

  [[nodiscard]] int FailuresOf(const StoredSpeaker& speaker) const;
  // Nothing if an attempt is allowed now.
  [[nodiscard]] std::optional<Time> UnlockTimeOf(const StoredSpeaker& speaker) const;

 private:
  [[nodiscard]] bool IsOff() const { return cost_ == Time::duration::zero(); }
  [[nodiscard]] absl::Status CheckAt(Time forgiven, Time now) const;

  const Time::duration cost_;    // Of one failure.
  const Time::duration credit_;  // The most that may be owed when an attempt begins.
  std::atomic<bool> store_refused_ = false;
};

}  // namespace earmark::server
