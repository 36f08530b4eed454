#pragma once

#include <optional>
#include <string_view>

#include "core/engine/stream.h"
#include "server/service/claim.h"

namespace earmark::server {

// One StreamVerify, with no knowledge of how its messages travel. Only Advance takes any time.
// The call and the budget, which is for the bytes of all streams, must outlive it.
class StreamSession {
 public:
  StreamSession(Call& call, Budget& bytes) : call_(call), lease_(bytes) {}

  // Takes a serialised StreamVerifyRequest. Advance must have had its turn, if there was work.
  absl::Status Receive(std::string_view message);
  // The caller has closed its side.
  absl::Status Close();

  [[nodiscard]] bool HasWork() const { return trial_ ? trial_->MayLook() : config_.has_value(); }

  // The next message to send, if there is one yet. One with a verdict is the last.
  absl::StatusOr<std::optional<v1::StreamVerifyResponse>> Advance();

 private:
  absl::Status Begin();
  absl::StatusOr<v1::StreamVerifyResponse> Answer(const Look& look);

  Call& call_;
  Budget::Lease lease_;
  std::optional<v1::StreamVerifyRequest::Config> config_;
  std::optional<Claim> claim_;
  std::optional<TrialStream> trial_;
};

}  // namespace earmark::server
