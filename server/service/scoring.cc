#include "server/service/scoring.h"

#include <ranges>
#include <utility>

#include "core/base/checks.h"
#include "core/engine/batch.h"
#include "server/service/claim.h"

namespace earmark::server {
namespace {

constexpr Reason kBatchTooLarge{absl::StatusCode::kOutOfRange, "BATCH_TOO_LARGE"};

constexpr int kDefaultCandidates = 5;
constexpr int kMostCandidates = 100;
constexpr int kMostListedSpeakers = 10'000;

absl::StatusOr<std::vector<Input>> ReadAll(const Call& call, const Inputs& inputs,
                                           std::string_view field) {
  if (inputs.empty()) return Error(kMissingField, "{} is empty, but must hold at least one", field);
  std::vector<Input> all;
  for (const auto& [place, input] : std::views::enumerate(inputs)) {
    ASSIGN_OR_RETURN(all.emplace_back(), call.Read(input, std::format("{}[{}]", field, place)));
  }
  return all;
}

void ListUnscored(std::span<const absl::Status> problems,
                  google::protobuf::RepeatedPtrField<v1::BatchScoreResponse::Unscored>& list) {
  for (const auto& [place, problem] : std::views::enumerate(problems)) {
    if (problem.ok()) continue;
    v1::BatchScoreResponse::Unscored& unscored = *list.Add();
    unscored.set_index(static_cast<int>(place));
    unscored.set_reason(ReasonOf(problem));
    unscored.set_explanation(std::string(MessageOf(problem)));
  }
}

absl::StatusOr<Identification> SearchListed(const Call& call, const v1::IdentifyRequest& request,
                                            const Input& probe, int count,
                                            const TrialOptions& options) {
  RETURN_IF_ERROR(CheckRange(kInvalidOption, "the number of speaker_ids",
                             request.speaker_ids_size(), 0, kMostListedSpeakers));
  Gallery gallery(call.engine(), options);
  for (const std::string& id : request.speaker_ids()) {
    RETURN_IF_ERROR(call.may_go_on());
    RETURN_IF_ERROR(call.CheckId(id, "one of speaker_ids"));
    ASSIGN_OR_RETURN(const StoredSpeaker speaker, call.tenant.speakers.Get(id));
    gallery.Put(speaker.serial, id, speaker.voiceprint);
  }
  return gallery.Identify(probe, count, options);
}

absl::StatusOr<Identification> SearchAll(const Call& call, const Input& probe, int count,
                                         const TrialOptions& options) {
  if (options.method != kDefaultMethod || options.iterations != 1 || !options.noise_model.empty()) {
    return Error(
        kInvalidOption,
        "compensation, iterations and noise_model can be chosen only with speaker_ids, because "
        "all speakers are compensated ahead of time");
  }
  return call.tenant.gallery.Identify(probe, count, options, call.may_go_on);
}

v1::IdentifyResponse Publish(Call& call, const Identification& found) {
  const Verdict nobody{.decision = found.reason.ok() ? Decision::kReject : Decision::kInconclusive,
                       .reason = found.reason};
  const v1::Verdict best =
      call.Publish(found.candidates.empty() ? nobody : found.candidates.front().verdict);
  v1::IdentifyResponse response;
  response.set_decision(best.decision());
  response.set_reason(best.reason());
  response.set_explanation(best.explanation());
  response.set_compared_count(found.compared);
  response.set_skipped_count(found.skipped);
  if (found.candidates.empty()) return response;

  if (best.decision() == v1::Verdict::ACCEPT) response.set_speaker_id(found.candidates[0].name);
  *response.mutable_quality() = best.quality();
  *response.mutable_compensation() = best.compensation();
  for (const auto& [name, verdict] : found.candidates) {
    v1::IdentifyResponse::Candidate& candidate = *response.add_candidates();
    candidate.set_speaker_id(name);
    candidate.set_score(verdict.score);
    candidate.set_threshold(verdict.threshold);
    candidate.set_model(verdict.model);
    call.report.speakers.push_back(name);
  }
  return response;
}

}  // namespace

absl::StatusOr<v1::Verdict> Verify(Call& call, const v1::VerifyRequest& request) {
  ASSIGN_OR_RETURN(Claim claim, Claim::Of(call, request));
  ASSIGN_OR_RETURN(const Input probe, call.Read(request.probe(), "probe"));
  ASSIGN_OR_RETURN(const TrialOptions options, call.Read(request.options()));
  ASSIGN_OR_RETURN(const Verdict verdict, call.engine().Verify(claim.voiceprint(), probe, options));
  return claim.Conclude(verdict);
}

absl::StatusOr<v1::Verdict> Compare(Call& call, const v1::CompareRequest& request) {
  ASSIGN_OR_RETURN(const Input enrolment, call.Read(request.enrolment(), "enrolment"));
  ASSIGN_OR_RETURN(const Input probe, call.Read(request.probe(), "probe"));
  ASSIGN_OR_RETURN(const TrialOptions options, call.Read(request.options()));
  ASSIGN_OR_RETURN(const Verdict verdict, call.engine().Verify(enrolment, probe, options));
  return call.Publish(verdict);
}

absl::StatusOr<v1::ExtractResponse> Extract(Call& call, const v1::ExtractRequest& request) {
  ASSIGN_OR_RETURN(const std::vector<v1::Voiceprint> each,
                   ExtractEach(call, request.inputs(), request.model()));
  v1::ExtractResponse response;
  for (const v1::Voiceprint& one : each) response.mutable_voiceprint()->MergeFrom(one);
  return response;
}

absl::StatusOr<v1::BatchScoreResponse> BatchScore(Call& call,
                                                  const v1::BatchScoreRequest& request) {
  if (std::int64_t{request.enrolments_size()} * request.probes_size() >
      call.limits.max_batch_scores) {
    return Error(kBatchTooLarge, "{} enrolments times {} probes is past the limit of {} scores",
                 request.enrolments_size(), request.probes_size(), call.limits.max_batch_scores);
  }
  ASSIGN_OR_RETURN(const auto enrolments, ReadAll(call, request.enrolments(), "enrolments"));
  ASSIGN_OR_RETURN(const auto probes, ReadAll(call, request.probes(), "probes"));
  ASSIGN_OR_RETURN(const TrialOptions options, call.Read(request.options()));
  ASSIGN_OR_RETURN(const BatchScores batch,
                   ScoreBatch(call.engine(), enrolments, probes, options, call.may_go_on));
  v1::BatchScoreResponse response;
  response.mutable_scores()->Add(batch.scores.begin(), batch.scores.end());
  ListUnscored(batch.enrolments, *response.mutable_unscored_enrolments());
  ListUnscored(batch.probes, *response.mutable_unscored_probes());
  return response;
}

absl::StatusOr<v1::IdentifyResponse> Identify(Call& call, const v1::IdentifyRequest& request) {
  const int count = request.has_max_candidates() ? request.max_candidates() : kDefaultCandidates;
  RETURN_IF_ERROR(CheckRange(kInvalidOption, "max_candidates", count, 1, kMostCandidates));
  ASSIGN_OR_RETURN(const Input probe, call.Read(request.probe(), "probe"));
  ASSIGN_OR_RETURN(const TrialOptions options, call.Read(request.options()));
  RETURN_IF_ERROR(options.Validate());
  ASSIGN_OR_RETURN(const Identification found,
                   request.speaker_ids().empty()
                       ? SearchAll(call, probe, count, options)
                       : SearchListed(call, request, probe, count, options));
  return Publish(call, found);
}

absl::StatusOr<std::vector<v1::Voiceprint>> ExtractEach(const Call& call, const Inputs& inputs,
                                                        std::string_view model) {
  RETURN_IF_ERROR(call.CheckRecordingCount(inputs.size()));
  ASSIGN_OR_RETURN(const std::vector<Input> all, ReadAll(call, inputs, "inputs"));
  std::vector<v1::Voiceprint> each;
  int recordings = 0;
  for (const auto& [place, input] : std::views::enumerate(all)) {
    RETURN_IF_ERROR(call.may_go_on());
    ASSIGN_OR_RETURN(each.emplace_back(), InContext(std::format("inputs[{}]", place),
                                                    call.engine().Extract(input, model)));
    recordings += each.back().recordings_size();
    RETURN_IF_ERROR(call.CheckRecordingCount(recordings));
  }
  return each;
}

}  // namespace earmark::server
