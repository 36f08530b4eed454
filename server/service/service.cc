#include "server/service/service.h"

#include <array>
#include <utility>

#include "server/service/messages.h"
#include "server/service/noise_models.h"
#include "server/service/scoring.h"
#include "server/service/speakers.h"
#include "server/service/wire.h"

namespace earmark::server {
namespace {

absl::StatusOr<v1::ServerInfo> GetServerInfo(Call& call,
                                             const v1::GetServerInfoRequest& /*request*/) {
  v1::ServerInfo info;
  info.set_version(EARMARK_VERSION);
  for (const ModelInfo& model : call.engine().Describe()) *info.add_models() = ToMessage(model);
  const Limits& own = call.limits;
  v1::ServerInfo::Limits& limits = *info.mutable_limits();
  limits.set_max_message_bytes(own.max_message_bytes());
  limits.set_max_audio_seconds(own.audio.max_seconds);
  limits.set_max_channels(own.audio.max_channels);
  limits.set_min_sample_rate_hz(own.audio.min_sample_rate_hz);
  limits.set_max_sample_rate_hz(own.audio.max_sample_rate_hz);
  limits.set_max_id_bytes(own.max_id_bytes);
  limits.set_max_recordings(own.max_recordings);
  limits.set_max_noise_models(own.noise.max_models);
  limits.set_max_noise_bytes(own.noise.max_bytes());
  limits.set_max_batch_scores(own.max_batch_scores);
  limits.set_max_failed_attempts(own.attempts.max_failed);
  limits.set_attempt_window_seconds(own.attempts.window_seconds);
  return info;
}

template <typename Request, typename Response>
absl::StatusOr<std::string> Run(absl::StatusOr<Response> (*handler)(Call&, const Request&),
                                Call& call, std::string_view bytes) {
  RETURN_IF_ERROR(call.may_go_on());
  Request request;
  RETURN_IF_ERROR(ParseRequest(bytes, request));
  ASSIGN_OR_RETURN(const Response response, handler(call, request));
  return response.SerializeAsString();
}

template <auto Handler>
absl::StatusOr<std::string> Answer(Call& call, std::string_view request) {
  return Run(Handler, call, request);
}

// Whatever reads a stored voiceprint outside a Claim is beyond the role verify.
constexpr auto kMethods = std::to_array<ApiMethod>({
    {"Verify", Role::kVerify, Answer<Verify>},
    {"StreamVerify", Role::kVerify, nullptr},
    {"Compare", Role::kVerify, Answer<Compare>},
    {"Extract", Role::kVerify, Answer<Extract>},
    {"BatchScore", Role::kVerify, Answer<BatchScore>},
    {"ListNoiseModels", Role::kVerify, Answer<ListNoiseModels>},
    {"GetServerInfo", Role::kVerify, Answer<GetServerInfo>, /*is_instant=*/true},
    {"Enroll", Role::kEnroll, Answer<Enroll>},
    {"Identify", Role::kEnroll, Answer<Identify>},
    {"GetSpeaker", Role::kEnroll, Answer<GetSpeaker>},
    {"ListSpeakers", Role::kEnroll, Answer<ListSpeakers>},
    {"DeleteSpeaker", Role::kAdmin, Answer<DeleteSpeaker>},
    {"UnlockSpeaker", Role::kAdmin, Answer<UnlockSpeaker>},
    {"ExportSpeakers", Role::kAdmin, Answer<ExportSpeakers>},
    {"ImportSpeakers", Role::kAdmin, Answer<ImportSpeakers>},
    {"CreateNoiseModel", Role::kAdmin, Answer<CreateNoiseModel>},
    {"DeleteNoiseModel", Role::kAdmin, Answer<DeleteNoiseModel>},
});

}  // namespace

std::span<const ApiMethod> ApiMethods() { return kMethods; }

Service::Service(Engine engine, Database& database, const Limits& limits)
    : database_(database),
      limits_(limits),
      attempts_(limits.attempts),
      edition_(std::make_shared<Edition>(std::move(engine), database, limits.noise)) {}

absl::StatusOr<Call> Service::Begin(const ApiMethod& method, const Caller& caller,
                                    std::function<absl::Status()> may_go_on) {
  if (caller.role < method.role) {
    return Error(kRoleTooLow, "{} needs the role {}, and {:?} has the role {}", method.name,
                 NameOf(method.role), caller.name, NameOf(caller.role));
  }
  const std::shared_ptr<Edition> edition = edition_.Get();
  return Call{.limits = limits_,
              .attempts = attempts_,
              .edition = edition,
              .tenant = edition->ViewOf(caller.tenant),
              .role = caller.role,
              .may_go_on = std::move(may_go_on)};
}

void Service::Replace(Engine engine) {
  if (edition_.Get()->HasModelsOf(engine)) return;
  edition_.Set(std::make_shared<Edition>(std::move(engine), database_, limits_.noise));
}

}  // namespace earmark::server
