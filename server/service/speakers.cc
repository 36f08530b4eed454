#include "server/service/speakers.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include <absl/strings/numbers.h>
#include <google/protobuf/util/time_util.h>

#include "core/base/checks.h"
#include "core/base/digest.h"
#include "core/engine/one_voice.h"
#include "core/engine/voiceprints.h"
#include "server/service/messages.h"
#include "server/service/scoring.h"

namespace earmark::server {
namespace {

using google::protobuf::Timestamp;
using google::protobuf::util::TimeUtil;

constexpr Reason kRequestIdReused{absl::StatusCode::kAlreadyExists, "REQUEST_ID_REUSED"};
constexpr Reason kSpeakerExists{absl::StatusCode::kAlreadyExists, "SPEAKER_EXISTS"};

constexpr int kDefaultPageSize = 100;
constexpr int kLargestPage = 1'000;

Timestamp ToTimestamp(Time time) {
  return TimeUtil::MillisecondsToTimestamp(time.time_since_epoch().count());
}

absl::StatusOr<Time> TimeOrNow(bool is_set, const Timestamp& stamp, std::string_view field) {
  if (!is_set) return Now();
  if (stamp.seconds() < 0 || stamp.seconds() > TimeUtil::kTimestampMaxSeconds ||
      stamp.nanos() < 0 || stamp.nanos() >= std::nano::den) {
    return Error(kInvalidOption, "{} must be a time from 1970 to 9999", field);
  }
  return Time(Time::duration(TimeUtil::TimestampToMilliseconds(stamp)));
}

v1::Speaker IdAndTimesOf(const StoredSpeaker& stored) {
  v1::Speaker speaker;
  speaker.set_speaker_id(stored.id);
  *speaker.mutable_create_time() = ToTimestamp(stored.created);
  *speaker.mutable_update_time() = ToTimestamp(stored.updated);
  return speaker;
}

v1::Speaker Describe(const Call& call, const StoredSpeaker& stored) {
  v1::Speaker speaker = IdAndTimesOf(stored);
  const auto& recordings = stored.voiceprint.recordings();
  for (const v1::Recording& each : recordings) *speaker.add_recordings() = each.quality();
  for (const Model& model : call.engine().models()) {
    const auto covers = [&](const v1::Recording& each) {
      return FindVector(each, model, /*pmc=*/false) != nullptr;
    };
    if (std::ranges::any_of(recordings, covers)) speaker.add_models(model.name);
  }
  speaker.set_failed_attempts(call.attempts.FailuresOf(stored));
  if (const std::optional<Time> unlock = call.attempts.UnlockTimeOf(stored)) {
    *speaker.mutable_unlock_time() = ToTimestamp(*unlock);
  }
  return speaker;
}

// A token is the serial at which the page before ended.
template <typename Response, typename Request, typename Show>
absl::StatusOr<Response> Page(Call& call, const Request& request, const Show& show) {
  if (request.page_size() < 0) {
    return Error(kInvalidOption, "page_size is {}, and must not be negative", request.page_size());
  }
  std::int64_t after = 0;
  if (!request.page_token().empty() && !absl::SimpleAtoi(request.page_token(), &after)) {
    return Error(kInvalidOption, "page_token is {:.32?}, and must be a next_page_token",
                 request.page_token());
  }
  const int size =
      request.page_size() == 0 ? kDefaultPageSize : std::min(request.page_size(), kLargestPage);
  ASSIGN_OR_RETURN(SpeakerPage page, call.tenant.speakers.CreatedAfter(after, size));
  Response response;
  for (StoredSpeaker& stored : page.speakers) {
    call.report.speakers.push_back(stored.id);
    *response.add_speakers() = show(stored);
  }
  if (!page.is_last) response.set_next_page_token(std::to_string(page.end));
  return response;
}

// An enrolment whose vectors are extracted, so that little is left to do while the store is locked.
struct Enrolment {
  // The response lacks the speaker's id, which is to be stored only where a deletion erases it.
  absl::StatusOr<v1::EnrollResponse> ApplyOnce(SpeakerEditor& editor) const {
    ASSIGN_OR_RETURN(StoredSpeaker speaker, editor.Load(request.speaker_id()));
    const std::string& id = request.request_id();
    if (id.empty()) return Apply(editor, speaker);

    ASSIGN_OR_RETURN(const std::optional<Receipt> receipt, editor.FindReceipt(speaker, id));
    if (receipt) return AnswerAgain(*receipt);
    ASSIGN_OR_RETURN(v1::EnrollResponse response, Apply(editor, speaker));
    RETURN_IF_ERROR(editor.SaveReceipt(
        speaker, id, {.request_digest = digest, .response = response.SerializeAsString()}));
    return response;
  }

  absl::StatusOr<v1::EnrollResponse> Apply(SpeakerEditor& editor, StoredSpeaker& speaker) const {
    if (request.replace()) speaker.voiceprint.Clear();
    RETURN_IF_ERROR(CheckOneVoice(call.engine(), speaker.voiceprint, added, options));
    v1::EnrollResponse response;
    for (const v1::Voiceprint& one : added) {
      speaker.voiceprint.MergeFrom(one);
      for (const v1::Recording& each : one.recordings()) *response.add_added() = each.quality();
    }
    response.set_recording_count(speaker.voiceprint.recordings_size());
    RETURN_IF_ERROR(call.CheckSize(speaker.voiceprint));
    speaker.updated = Now();
    RETURN_IF_ERROR(editor.Save(speaker));
    return response;
  }

  [[nodiscard]] absl::StatusOr<v1::EnrollResponse> AnswerAgain(const Receipt& receipt) const {
    if (receipt.request_digest != digest) {
      return Error(kRequestIdReused, "request_id {:?} was used for another request",
                   request.request_id());
    }
    if (v1::EnrollResponse first; first.ParseFromString(receipt.response)) return first;
    return Error(kStoreDamaged, "the stored answer to request_id {:?} is damaged",
                 request.request_id());
  }

  const Call& call;
  const v1::EnrollRequest& request;
  std::string digest;  // Of the request, if it has an id.
  TrialOptions options;
  std::vector<v1::Voiceprint> added;
};

absl::StatusOr<StoredSpeaker> ReadExported(Call& call, const v1::Speaker& speaker) {
  RETURN_IF_ERROR(call.NameSpeaker(speaker.speaker_id()));
  if (!speaker.has_voiceprint()) return Error(kMissingField, "voiceprint is required");
  RETURN_IF_ERROR(call.CheckSize(speaker.voiceprint()));
  RETURN_IF_ERROR(Validate(speaker.voiceprint(), call.engine().models()));
  StoredSpeaker stored{.id = speaker.speaker_id(), .voiceprint = speaker.voiceprint()};
  ASSIGN_OR_RETURN(stored.created,
                   TimeOrNow(speaker.has_create_time(), speaker.create_time(), "create_time"));
  ASSIGN_OR_RETURN(stored.updated,
                   TimeOrNow(speaker.has_update_time(), speaker.update_time(), "update_time"));
  return stored;
}

absl::Status Import(SpeakerEditor& editor, StoredSpeaker& speaker, bool replace,
                    v1::ImportSpeakersResponse& counts) {
  ASSIGN_OR_RETURN(const StoredSpeaker present, editor.Load(speaker.id));
  if (present.serial == 0) {
    counts.set_created_count(counts.created_count() + 1);
  } else if (present.voiceprint.SerializeAsString() == speaker.voiceprint.SerializeAsString()) {
    counts.set_unchanged_count(counts.unchanged_count() + 1);
    return absl::OkStatus();
  } else if (replace) {
    counts.set_replaced_count(counts.replaced_count() + 1);
  } else {
    return Error(kSpeakerExists, "{:?} is already enrolled, with another voiceprint", speaker.id);
  }
  speaker.serial = present.serial;
  return editor.Save(speaker);
}

}  // namespace

absl::StatusOr<v1::EnrollResponse> Enroll(Call& call, const v1::EnrollRequest& request) {
  RETURN_IF_ERROR(call.NameSpeaker(request.speaker_id()));
  Enrolment enrolment{.call = call, .request = request};
  if (!request.request_id().empty()) {
    RETURN_IF_ERROR(call.CheckId(request.request_id(), "request_id"));
    enrolment.digest = Digest(request.SerializeAsString());
  }
  ASSIGN_OR_RETURN(enrolment.added, ExtractEach(call, request.inputs(), request.model()));
  ASSIGN_OR_RETURN(enrolment.options, call.Read(v1::TrialOptions()));
  RETURN_IF_ERROR(call.may_go_on());

  v1::EnrollResponse response;
  RETURN_IF_ERROR(call.tenant.speakers.Edit([&](SpeakerEditor& editor) -> absl::Status {
    ASSIGN_OR_RETURN(response, enrolment.ApplyOnce(editor));
    return absl::OkStatus();
  }));
  response.set_speaker_id(request.speaker_id());
  return response;
}

absl::StatusOr<v1::Speaker> GetSpeaker(Call& call, const v1::GetSpeakerRequest& request) {
  ASSIGN_OR_RETURN(const StoredSpeaker stored, call.FindSpeaker(request.speaker_id()));
  return Describe(call, stored);
}

absl::StatusOr<v1::ListSpeakersResponse> ListSpeakers(Call& call,
                                                      const v1::ListSpeakersRequest& request) {
  return Page<v1::ListSpeakersResponse>(
      call, request, [&](const StoredSpeaker& stored) { return Describe(call, stored); });
}

absl::StatusOr<v1::DeleteSpeakerResponse> DeleteSpeaker(Call& call,
                                                        const v1::DeleteSpeakerRequest& request) {
  RETURN_IF_ERROR(call.NameSpeaker(request.speaker_id()));
  RETURN_IF_ERROR(call.tenant.speakers.Erase(request.speaker_id()));
  v1::DeleteSpeakerResponse response;
  response.set_speaker_id(request.speaker_id());
  return response;
}

absl::StatusOr<v1::Speaker> UnlockSpeaker(Call& call, const v1::UnlockSpeakerRequest& request) {
  ASSIGN_OR_RETURN(StoredSpeaker stored, call.FindSpeaker(request.speaker_id()));
  stored.forgiven = Time();
  RETURN_IF_ERROR(call.tenant.speakers.ChangeAttempts(stored, [](Time) { return Time(); }));
  return Describe(call, stored);
}

absl::StatusOr<v1::ExportSpeakersResponse> ExportSpeakers(
    Call& call, const v1::ExportSpeakersRequest& request) {
  return Page<v1::ExportSpeakersResponse>(call, request, [&](StoredSpeaker& stored) {
    v1::Speaker speaker = IdAndTimesOf(stored);
    *speaker.mutable_voiceprint() = std::move(stored.voiceprint);
    return speaker;
  });
}

absl::StatusOr<v1::ImportSpeakersResponse> ImportSpeakers(
    Call& call, const v1::ImportSpeakersRequest& request) {
  RETURN_IF_ERROR(CheckRange(kInvalidOption, "the number of speakers", request.speakers_size(), 1,
                             kLargestPage));
  std::vector<StoredSpeaker> speakers;
  std::set<std::string_view> ids;
  for (const auto& [place, speaker] : std::views::enumerate(request.speakers())) {
    const std::string field = std::format("speakers[{}]", place);
    ASSIGN_OR_RETURN(speakers.emplace_back(), InContext(field, ReadExported(call, speaker)));
    if (!ids.insert(speaker.speaker_id()).second) {
      return Error(kInvalidOption, "{}: {:?} is there twice", field, speaker.speaker_id());
    }
  }
  v1::ImportSpeakersResponse response;
  RETURN_IF_ERROR(call.tenant.speakers.Edit([&](SpeakerEditor& editor) -> absl::Status {
    for (StoredSpeaker& speaker : speakers) {
      RETURN_IF_ERROR(Import(editor, speaker, request.replace(), response));
    }
    return absl::OkStatus();
  }));
  return response;
}

}  // namespace earmark::server
