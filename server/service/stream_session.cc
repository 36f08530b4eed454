#include "server/service/stream_session.h"

#include <utility>

#include "server/service/wire.h"

namespace earmark::server {
namespace {

constexpr Reason kStreamTooLarge{absl::StatusCode::kOutOfRange, "STREAM_TOO_LARGE"};

absl::Status OutOfOrder() {
  return Error(kMissingField, "the first message must have config, and every later one audio");
}

}  // namespace

absl::Status StreamSession::Receive(std::string_view message) {
  const std::int64_t total = lease_.amount() + std::ssize(message);
  if (total > call_.limits.max_message_bytes()) {
    return Error(kStreamTooLarge, "the stream is past the limit of {} MiB",
                 call_.limits.max_message_mib);
  }
  if (!lease_.TryResize(total)) {
    return Error(kOverloaded, "the server is busy with other streams; try again shortly");
  }
  v1::StreamVerifyRequest request;
  RETURN_IF_ERROR(ParseRequest(message, request));
  if (trial_ && request.has_audio()) {
    trial_->Append(request.audio());
  } else if (!config_ && request.has_config()) {
    config_ = std::move(*request.mutable_config());
  } else {
    return OutOfOrder();
  }
  return absl::OkStatus();
}

absl::Status StreamSession::Close() {
  if (!trial_) return OutOfOrder();
  trial_->Close();
  return absl::OkStatus();
}

absl::StatusOr<std::optional<v1::StreamVerifyResponse>> StreamSession::Advance() {
  RETURN_IF_ERROR(call_.may_go_on());
  if (!trial_) RETURN_IF_ERROR(Begin());
  ASSIGN_OR_RETURN(const std::optional<Look> look, trial_->NextLook());
  if (!look) return std::nullopt;
  return Answer(*look);
}

absl::Status StreamSession::Begin() {
  ASSIGN_OR_RETURN(claim_, Claim::Of(call_, *config_));
  StreamOptions options{.decide_early = !config_->wait_for_end()};
  ASSIGN_OR_RETURN(options.trial, call_.Read(config_->options()));
  if (config_->has_channel()) options.channel = config_->channel();
  if (config_->has_raw_format()) {
    ASSIGN_OR_RETURN(options.raw, FromMessage(config_->raw_format()));
  }
  ASSIGN_OR_RETURN(trial_,
                   TrialStream::Create(call_.engine(), claim_->voiceprint(), std::move(options)));
  return absl::OkStatus();
}

absl::StatusOr<v1::StreamVerifyResponse> StreamSession::Answer(const Look& look) {
  v1::StreamVerifyResponse response;
  response.set_audio_seconds(look.audio_seconds);
  if (look.decides) {
    response.set_early(look.early);
    ASSIGN_OR_RETURN(*response.mutable_verdict(), claim_->Conclude(look.verdict));
    return response;
  }
  v1::StreamVerifyResponse::Interim& interim = *response.mutable_interim();
  if (look.verdict.decision == Decision::kInconclusive) return response;
  RETURN_IF_ERROR(claim_->Commit());
  *interim.mutable_quality() = look.verdict.quality;
  // Scores would let one attempt try a voice at each look, and steer by the answers.
  if (!claim_->is_stored() || call_.role > Role::kVerify) interim.set_score(look.verdict.score);
  return response;
}

}  // namespace earmark::server
