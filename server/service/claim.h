#pragma once

#include <optional>

#include "server/service/call.h"
#include "server/service/messages.h"

namespace earmark::server {

// Whose voice a probe is said to be, and the one attempt to show it. Every trial that the role
// verify can run against a stored speaker goes through here. The call must outlive it.
class Claim {
 public:
  // Of a VerifyRequest, or of a stream's configuration. The request must outlive the result.
  template <typename Request>
  static absl::StatusOr<Claim> Of(Call& call, const Request& request) {
    if (request.has_speaker_id()) return OfSpeaker(call, request.speaker_id());
    if (!request.has_voiceprint()) {
      return Error(kMissingField, "one of speaker_id and voiceprint is required");
    }
    RETURN_IF_ERROR(call.CheckSize(request.voiceprint()));
    return Claim(call, &request.voiceprint(), std::nullopt);
  }

  [[nodiscard]] const v1::Voiceprint& voiceprint() const {
    return speaker_ ? speaker_->voiceprint : *kept_;
  }
  [[nodiscard]] bool is_stored() const { return speaker_.has_value(); }

  // Before the caller learns that a trial has not accepted them yet. The attempt then counts as
  // failed, unless it is concluded otherwise; so it does not help to hang up.
  absl::Status Commit();

  // The verdict to send, if the limit on attempts allows it.
  absl::StatusOr<v1::Verdict> Conclude(const Verdict& verdict);

 private:
  static absl::StatusOr<Claim> OfSpeaker(Call& call, std::string_view id);

  Claim(Call& call, const v1::Voiceprint* kept, std::optional<StoredSpeaker> speaker)
      : call_(&call), kept_(kept), speaker_(std::move(speaker)) {}

  Call* call_;
  const v1::Voiceprint* kept_;
  std::optional<StoredSpeaker> speaker_;
  bool committed_ = false;
};

}  // namespace earmark::server
