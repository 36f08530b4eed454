#include "client/load/workload.h"

#include <algorithm>
#include <format>
#include <memory>
#include <random>
#include <ranges>
#include <string_view>
#include <thread>
#include <utility>

namespace earmark::client::load {
namespace {

constexpr auto kIgnore = [](const auto& /*response*/) {};

std::unexpected<Error> Failure(absl::StatusCode code, std::string message) {
  return std::unexpected(Error{.code = code, .message = std::move(message)});
}

Result<void> RequireAccept(const v1::Verdict& verdict) {
  if (verdict.decision() == v1::Verdict::ACCEPT) return {};
  return Failure(absl::StatusCode::kUnknown,
                 "it was not accepted as its own voice. " + verdict.explanation());
}

std::string NewIdPrefix() {
  std::random_device random;
  return std::format("earmark-load-{:08x}{:08x}-", random(), random());
}

}  // namespace

Workload::Workload(const Client& client, std::span<const v1::Input> inputs,
                   const v1::TrialOptions& trial, std::span<const Rpc> rpcs)
    : client_(client),
      inputs_(inputs),
      trial_(trial),
      rpcs_(rpcs),
      id_prefix_(NewIdPrefix()),
      speakers_(inputs.size()) {}

bool Workload::Uses(Rpc rpc) const { return std::ranges::contains(rpcs_, rpc); }

std::string Workload::IdOf(std::size_t speaker) const {
  return id_prefix_ + std::to_string(speaker);
}

template <typename Request>
Request Workload::TrialOf(std::size_t input) const {
  Request request;
  *request.mutable_probe() = inputs_[input];
  *request.mutable_options() = trial_;
  return request;
}

Result<void> Workload::Prepare(int callers, const std::function<bool()>& go_on) {
  for (std::size_t input = 0; input < inputs_.size() && go_on(); ++input) {
    if (Result<void> added = AddVoiceprint(input); !added) return added;
  }
  if (Uses(Rpc::kVerify) || Uses(Rpc::kStreamVerify) || Uses(Rpc::kIdentify)) {
    if (Result<void> added = AddSpeakers(callers, go_on); !added) return added;
  }
  if (!go_on()) return Failure(absl::StatusCode::kCancelled, "stopped before the load began");
  return {};
}

Result<void> Workload::AddVoiceprint(std::size_t input) {
  const std::string field = std::format("inputs[{}]", input);
  if (Uses(Rpc::kStreamVerify) && !inputs_[input].has_audio()) {
    return Failure(absl::StatusCode::kInvalidArgument, field + ": only audio can be streamed");
  }
  v1::ExtractRequest request;
  *request.add_inputs() = inputs_[input];
  request.set_model(trial_.model());
  return client_.Extract(request)
      .and_then([&](const v1::ExtractResponse& response) {
        voiceprints_.push_back(response.voiceprint());
        return Send(Rpc::kVerifyVoiceprint, input);
      })
      .transform_error([&](Error error) {
        constexpr std::string_view kFieldInRequest = "inputs[0]";
        if (error.message.starts_with(kFieldInRequest)) {
          error.message.replace(0, kFieldInRequest.size(), field);
        } else if (error.code == absl::StatusCode::kUnknown) {
          error.message = field + ": " + error.message;
        }
        return error;
      });
}

Result<void> Workload::AddSpeakers(int callers, const std::function<bool()>& go_on) {
  if (Result<void> may_delete = Delete(0); !may_delete) {
    if (may_delete.error().code == absl::StatusCode::kPermissionDenied) {
      may_delete.error().message +=
          ". This load must remove the speakers that it makes; --rpc verify-voiceprint makes none";
    }
    return may_delete;
  }
  const Result<v1::ServerInfo> info = client_.GetServerInfo();
  if (!info) return std::unexpected(info.error());

  // A stream counts as a failed attempt until it succeeds, so only a few callers may share a
  // speaker.
  const int limit = info->limits().max_failed_attempts();
  const int team_size = limit == 0 ? callers : std::max(1, limit / 2);
  teams_ = (callers + team_size - 1) / team_size;
  speakers_ = std::max(teams_, inputs_.size());
  while (maybe_enrolled_ < speakers_ && go_on()) {
    const std::size_t speaker = maybe_enrolled_++;
    v1::EnrollRequest request;
    request.set_speaker_id(IdOf(speaker));
    request.set_request_id(IdOf(speaker));
    *request.add_inputs()->mutable_voiceprint() = voiceprints_[speaker % inputs_.size()];
    if (const auto enrolled = client_.Enroll(request); !enrolled) {
      return std::unexpected(enrolled.error());
    }
  }
  return {};
}

Result<void> Workload::Call(int caller, std::int64_t turn) const {
  const std::size_t team = caller % teams_;
  const std::size_t speakers_of_team = (speakers_ - team + teams_ - 1) / teams_;
  const std::size_t step = caller + turn;
  const std::size_t round = step / rpcs_.size();
  return Send(rpcs_[step % rpcs_.size()], team + (teams_ * (round % speakers_of_team)));
}

Result<void> Workload::Send(Rpc rpc, std::size_t speaker) const {
  const std::size_t input = speaker % inputs_.size();
  switch (rpc) {
    case Rpc::kVerify: {
      auto request = TrialOf<v1::VerifyRequest>(input);
      request.set_speaker_id(IdOf(speaker));
      return client_.Verify(request).and_then(RequireAccept);
    }
    case Rpc::kVerifyVoiceprint: {
      auto request = TrialOf<v1::VerifyRequest>(input);
      *request.mutable_voiceprint() = voiceprints_[input];
      return client_.Verify(request).and_then(RequireAccept);
    }
    case Rpc::kStreamVerify:
      return Stream(speaker);
    case Rpc::kCompare: {
      auto request = TrialOf<v1::CompareRequest>(input);
      *request.mutable_enrolment() = inputs_[input];
      return client_.Compare(request).and_then(RequireAccept);
    }
    case Rpc::kExtract: {
      v1::ExtractRequest request;
      *request.add_inputs() = inputs_[input];
      request.set_model(trial_.model());
      return client_.Extract(request).transform(kIgnore);
    }
    case Rpc::kBatchScore: {
      v1::BatchScoreRequest request;
      request.mutable_enrolments()->Add(inputs_.begin(), inputs_.end());
      *request.mutable_probes() = request.enrolments();
      *request.mutable_options() = trial_;
      return client_.BatchScore(request).transform(kIgnore);
    }
    case Rpc::kIdentify:
      return client_.Identify(TrialOf<v1::IdentifyRequest>(input)).transform(kIgnore);
    case Rpc::kInfo:
      return client_.GetServerInfo().transform(kIgnore);
  }
  std::unreachable();
}

// The audio goes as fast as the server takes it.
Result<void> Workload::Stream(std::size_t speaker) const {
  constexpr std::size_t kChunkBytes = 16 << 10;
  const v1::Audio& audio = inputs_[speaker % inputs_.size()].audio();
  v1::StreamVerifyRequest::Config config;
  config.set_speaker_id(IdOf(speaker));
  *config.mutable_options() = trial_;
  if (audio.has_raw_format()) *config.mutable_raw_format() = audio.raw_format();
  if (audio.has_channel()) config.set_channel(audio.channel());

  const std::unique_ptr<VerifyStream> stream = client_.StreamVerify(config);
  const std::jthread writer([&] {
    for (const auto chunk : std::views::chunk(audio.content(), kChunkBytes)) {
      if (!stream->Write(std::string_view(chunk))) return;
    }
    stream->Close();
  });
  while (true) {
    const Result<v1::StreamVerifyResponse> response = stream->Read();
    if (!response) return std::unexpected(response.error());
    if (response->has_verdict()) return RequireAccept(response->verdict());
  }
}

Result<void> Workload::Delete(std::size_t speaker) const {
  v1::DeleteSpeakerRequest request;
  request.set_speaker_id(IdOf(speaker));
  const auto deleted = client_.DeleteSpeaker(request);
  if (deleted || deleted.error().reason == "SPEAKER_NOT_FOUND") return {};
  return std::unexpected(deleted.error());
}

Result<void> Workload::RemoveSpeakers() {
  for (; maybe_enrolled_ > 0; --maybe_enrolled_) {
    if (Result<void> deleted = Delete(maybe_enrolled_ - 1); !deleted) {
      deleted.error().message =
          std::format("the speakers {}0 to {} are left, and should be deleted: {}", id_prefix_,
                      IdOf(maybe_enrolled_ - 1), deleted.error().message);
      return deleted;
    }
  }
  return {};
}

}  // namespace earmark::client::load
