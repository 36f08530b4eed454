#include "server/service/service.h"

#include <algorithm>
#include <utility>

#include <absl/strings/ascii.h>

#include "server/service/messages.h"

namespace earmark::server {
namespace {

constexpr Reason kInvalidSpeakerId{absl::StatusCode::kInvalidArgument, "INVALID_SPEAKER_ID"};
constexpr Reason kTooManyRecordings{absl::StatusCode::kOutOfRange, "TOO_MANY_RECORDINGS"};

}  // namespace

absl::StatusOr<v1::EnrollResponse> SpeakerService::Enroll(const v1::EnrollRequest& request) const {
  RETURN_IF_ERROR(CheckSpeakerId(request.speaker_id()));
  ASSIGN_OR_RETURN(const v1::Voiceprint added, ExtractAll(request.inputs(), request.model()));

  v1::EnrollResponse response;
  RETURN_IF_ERROR(store_.Update(request.speaker_id(), [&](v1::Voiceprint& stored) {
    stored.MergeFrom(added);
    response.set_recording_count(stored.recordings_size());
    return CheckRecordingCount(stored.recordings_size());
  }));
  response.set_speaker_id(request.speaker_id());
  for (const v1::Recording& recording : added.recordings()) {
    *response.add_added() = recording.quality();
  }
  return response;
}

absl::StatusOr<v1::Verdict> SpeakerService::Verify(const v1::VerifyRequest& request) const {
  if (request.has_voiceprint()) {
    RETURN_IF_ERROR(CheckRecordingCount(request.voiceprint().recordings_size()));
    return RunTrial(std::cref(request.voiceprint()), request.probe(), request.options());
  }
  if (!request.has_speaker_id()) {
    return Error(kMissingField, "one of speaker_id and voiceprint is required");
  }
  RETURN_IF_ERROR(CheckSpeakerId(request.speaker_id()));
  ASSIGN_OR_RETURN(const v1::Voiceprint stored, store_.Get(request.speaker_id()));
  return RunTrial(std::cref(stored), request.probe(), request.options());
}

absl::StatusOr<v1::Verdict> SpeakerService::Compare(const v1::CompareRequest& request) const {
  ASSIGN_OR_RETURN(const Input enrolment,
                   InContext("enrolment", CheckedInput(request.enrolment())));
  return RunTrial(enrolment, request.probe(), request.options());
}

absl::StatusOr<v1::ExtractResponse> SpeakerService::Extract(
    const v1::ExtractRequest& request) const {
  v1::ExtractResponse response;
  ASSIGN_OR_RETURN(*response.mutable_voiceprint(), ExtractAll(request.inputs(), request.model()));
  return response;
}

absl::StatusOr<v1::ListNoiseModelsResponse> SpeakerService::ListNoiseModels(
    const v1::ListNoiseModelsRequest& /*request*/) const {
  ASSIGN_OR_RETURN(const std::vector<v1::NoiseModel> all, noises_.List());
  v1::ListNoiseModelsResponse response;
  response.mutable_noise_models()->Add(all.begin(), all.end());
  return response;
}

absl::StatusOr<v1::NoiseModel> SpeakerService::CreateNoiseModel(
    const v1::CreateNoiseModelRequest& request) const {
  return noises_.Create(request.content(), request.name());
}

absl::StatusOr<v1::DeleteNoiseModelResponse> SpeakerService::DeleteNoiseModel(
    const v1::DeleteNoiseModelRequest& request) const {
  RETURN_IF_ERROR(noises_.Delete(request.name()));
  v1::DeleteNoiseModelResponse response;
  response.set_name(request.name());
  return response;
}

v1::ServerInfo SpeakerService::GetServerInfo() const {
  v1::ServerInfo info;
  info.set_version(EARMARK_VERSION);
  for (const ModelInfo& model : engine_.Describe()) *info.add_models() = ToMessage(model);
  v1::ServerInfo::Limits& limits = *info.mutable_limits();
  limits.set_max_message_bytes(limits_.max_message_bytes());
  limits.set_max_audio_seconds(limits_.audio.max_seconds);
  limits.set_max_channels(limits_.audio.max_channels);
  limits.set_min_sample_rate_hz(limits_.audio.min_sample_rate_hz);
  limits.set_max_sample_rate_hz(limits_.audio.max_sample_rate_hz);
  limits.set_max_id_bytes(limits_.max_id_bytes);
  limits.set_max_recordings(limits_.max_recordings);
  limits.set_max_noise_models(limits_.noise.max_models);
  limits.set_max_noise_bytes(limits_.noise.max_bytes());
  return info;
}

absl::StatusOr<v1::Verdict> SpeakerService::RunTrial(const Input& enrolment, const v1::Input& probe,
                                                     const v1::TrialOptions& options) const {
  ASSIGN_OR_RETURN(TrialOptions trial, FromMessage(options));
  trial.added_noise_models = noises_.Added();
  ASSIGN_OR_RETURN(const Input input, InContext("probe", CheckedInput(probe)));
  ASSIGN_OR_RETURN(const Verdict verdict, engine_.Verify(enrolment, input, trial));
  return ToMessage(verdict);
}

absl::StatusOr<v1::Voiceprint> SpeakerService::ExtractAll(const Inputs& inputs,
                                                          std::string_view model) const {
  if (inputs.empty()) return Error(kMissingField, "inputs is empty, but must hold at least one");
  RETURN_IF_ERROR(CheckRecordingCount(inputs.size()));
  v1::Voiceprint joined;
  for (int i = 0; i < inputs.size(); ++i) {
    const std::string field = std::format("inputs[{}]", i);
    ASSIGN_OR_RETURN(const Input input, InContext(field, CheckedInput(inputs[i])));
    ASSIGN_OR_RETURN(const v1::Voiceprint one, InContext(field, engine_.Extract(input, model)));
    joined.MergeFrom(one);
    RETURN_IF_ERROR(CheckRecordingCount(joined.recordings_size()));
  }
  return joined;
}

absl::StatusOr<Input> SpeakerService::CheckedInput(const v1::Input& input) const {
  RETURN_IF_ERROR(CheckRecordingCount(input.voiceprint().recordings_size()));
  return FromMessage(input);
}

// Protocol Buffers has already refused what is not UTF-8.
absl::Status SpeakerService::CheckSpeakerId(std::string_view id) const {
  if (id.empty() || std::cmp_greater(id.size(), limits_.max_id_bytes)) {
    return Error(kInvalidSpeakerId, "speaker_id has {} bytes, but must have 1 to {}", id.size(),
                 limits_.max_id_bytes);
  }
  if (std::ranges::any_of(id, absl::ascii_iscntrl)) {
    return Error(kInvalidSpeakerId, "speaker_id is {:?}, but must have no control characters", id);
  }
  return absl::OkStatus();
}

absl::Status SpeakerService::CheckRecordingCount(int count) const {
  if (count <= limits_.max_recordings) return absl::OkStatus();
  return Error(kTooManyRecordings, "that makes {} recordings of one voice, but the limit is {}",
               count, limits_.max_recordings);
}

}  // namespace earmark::server
