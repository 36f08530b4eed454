#include "server/service/call.h"

#include <algorithm>
#include <utility>

#include <absl/strings/ascii.h>

#include "server/service/messages.h"

namespace earmark::server {
namespace {

constexpr Reason kInvalidSpeakerId{absl::StatusCode::kInvalidArgument, "INVALID_SPEAKER_ID"};
constexpr Reason kTooManyRecordings{absl::StatusCode::kOutOfRange, "TOO_MANY_RECORDINGS"};
constexpr Reason kVoiceprintTooLarge{absl::StatusCode::kOutOfRange, "VOICEPRINT_TOO_LARGE"};

}  // namespace

// Protocol Buffers has already refused what is not UTF-8.
absl::Status Call::CheckId(std::string_view id, std::string_view field) const {
  const Reason reason = field == "request_id" ? kInvalidOption : kInvalidSpeakerId;
  if (id.empty() || std::cmp_greater(id.size(), limits.max_id_bytes)) {
    return Error(reason, "{} has {} bytes, but must have 1 to {}", field, id.size(),
                 limits.max_id_bytes);
  }
  if (std::ranges::any_of(id, absl::ascii_iscntrl)) {
    return Error(reason, "{} is {:?}, but must have no control characters", field, id);
  }
  return absl::OkStatus();
}

absl::Status Call::NameSpeaker(std::string_view id) {
  RETURN_IF_ERROR(CheckId(id));
  report.speakers.emplace_back(id);
  return absl::OkStatus();
}

absl::StatusOr<StoredSpeaker> Call::FindSpeaker(std::string_view id) {
  RETURN_IF_ERROR(NameSpeaker(id));
  return tenant.speakers.Get(id);
}

absl::Status Call::CheckRecordingCount(int count) const {
  if (count <= limits.max_recordings) return absl::OkStatus();
  return Error(kTooManyRecordings, "that makes {} recordings of one voice, but the limit is {}",
               count, limits.max_recordings);
}

// Vectors of other extractors are kept unread, so only this bounds them.
absl::Status Call::CheckSize(const v1::Voiceprint& voiceprint) const {
  constexpr std::size_t kRecordingBytes = 16 << 10;
  RETURN_IF_ERROR(CheckRecordingCount(voiceprint.recordings_size()));
  const std::size_t most = kRecordingBytes * limits.max_recordings;
  if (voiceprint.ByteSizeLong() <= most) return absl::OkStatus();
  return Error(kVoiceprintTooLarge, "that makes a voiceprint of {} bytes, but the limit is {}",
               voiceprint.ByteSizeLong(), most);
}

absl::StatusOr<Input> Call::Read(const v1::Input& input, std::string_view field) const {
  RETURN_IF_ERROR(InContext(field, CheckSize(input.voiceprint())));
  return InContext(field, FromMessage(input));
}

absl::StatusOr<TrialOptions> Call::Read(const v1::TrialOptions& options) const {
  ASSIGN_OR_RETURN(TrialOptions trial, FromMessage(options));
  trial.added_noise_models = tenant.noises.Added();
  return trial;
}

v1::Verdict Call::Publish(const Verdict& verdict) {
  v1::Verdict message = ToMessage(verdict);
  report.decision = v1::Verdict::Decision_Name(message.decision());
  report.noise_model = verdict.compensation.noise_model;
  if (verdict.quality.has_snr_db()) report.snr_db = verdict.quality.snr_db();
  return message;
}

}  // namespace earmark::server
