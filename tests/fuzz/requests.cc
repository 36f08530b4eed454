// A few calls of any kind, through the service and into a real store.
#include <algorithm>
#include <cmath>
#include <format>
#include <memory>

#include <google/protobuf/text_format.h>

#include "server/service/service.h"
#include "server/service/stream_session.h"
#include "server/service/wire.h"
#include "server/store/open.h"
#include "session.pb.h"
#include "tests/fuzz/small_model.h"
#include "tests/fuzz/target.h"
#include "tests/support/folders.h"

namespace earmark::fuzz {
namespace {

using server::ApiMethod;

const ApiMethod& MethodNamed(std::string_view name) {
  return *std::ranges::find(server::ApiMethods(), name, &ApiMethod::name);
}

void RequireSound(const v1::Verdict& verdict) {
  if (verdict.decision() == v1::Verdict::INCONCLUSIVE) return Require(!verdict.reason().empty());
  Require(std::isfinite(verdict.score()) && std::isfinite(verdict.threshold()));
  Require(verdict.decision() == v1::Verdict::REJECT || verdict.score() >= verdict.threshold());
}

class Server {
 public:
  Server() = default;
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  // Whatever was stored must be readable, and must go when it is deleted.
  ~Server() {
    v1::ExportSpeakersResponse page;
    do {
      Require(page.ParseFromString(Call(MethodNamed("ExportSpeakers"), "").value()));
      for (const v1::Speaker& speaker : page.speakers()) {
        v1::DeleteSpeakerRequest request;
        request.set_speaker_id(speaker.speaker_id());
        Require(Call(request).ok());
      }
    } while (!page.next_page_token().empty());
  }

  absl::Status Take(const Session::Step& step) {
    if (step.has_stream()) return Stream(step.stream());
    if (step.has_raw()) {
      const ApiMethod& method =
          server::ApiMethods()[step.raw().method() % server::ApiMethods().size()];
      return method.answer ? Call(method, step.raw().request()).status() : absl::OkStatus();
    }
    const auto* field = Session::Step::descriptor()->FindFieldByNumber(step.request_case());
    if (field == nullptr) return absl::OkStatus();
    ASSIGN_OR_RETURN(const std::string answer,
                     Call(Session::Step::GetReflection()->GetMessage(step, field)));
    if (v1::Verdict verdict; step.has_verify() || step.has_compare()) {
      Require(verdict.ParseFromString(answer));
      RequireSound(verdict);
    }
    return absl::OkStatus();
  }

 private:
  static server::Database& Store() {
    static const TemporaryFolder folder;
    static const auto store = server::OpenStore(folder.path() / "speakers.db").value();
    return *store;
  }

  absl::StatusOr<std::string> Call(const google::protobuf::Message& request) {
    const std::string_view type = request.GetDescriptor()->name();
    return Call(MethodNamed(type.substr(0, type.rfind("Request"))), request.SerializeAsString());
  }

  absl::StatusOr<std::string> Call(const ApiMethod& method, std::string_view request) {
    ASSIGN_OR_RETURN(server::Call call, service_.Begin(method, server::Caller::Anonymous()));
    return method.answer(call, request);
  }

  absl::Status Stream(const Session::Stream& stream) {
    ASSIGN_OR_RETURN(server::Call call,
                     service_.Begin(MethodNamed("StreamVerify"), server::Caller::Anonymous()));
    Budget bytes(1 << 20);
    server::StreamSession session(call, bytes);
    for (int next = 0; next <= stream.messages_size(); ++next) {
      RETURN_IF_ERROR(next == stream.messages_size()
                          ? session.Close()
                          : session.Receive(stream.messages(next).SerializeAsString()));
      while (session.HasWork()) {
        ASSIGN_OR_RETURN(const auto response, session.Advance());
        if (!response || !response->has_verdict()) continue;
        RequireSound(response->verdict());
        return absl::OkStatus();
      }
    }
    return absl::InternalError("the stream ended without a verdict");
  }

  server::Service service_{SmallEngine(), Store(), {.audio = {.max_seconds = 5}}};
};

absl::Status Run(std::string_view bytes) {
  Session session;
  if (!session.ParseFromString(std::string(bytes))) {
    return Error(server::kMalformedRequest, "not a message");
  }
  Server server;
  absl::Status first_error;
  for (const Session::Step& step : session.steps()) {
    const absl::Status status = server.Take(step);
    RequireExplained(status);
    first_error.Update(status);
  }
  return first_error;
}

}  // namespace

Target MakeTarget() {
  std::string samples;
  for (const float sample : ShortRecording().samples) {
    const auto value = static_cast<int>(sample * 32'767);
    samples += std::format("\\x{:02x}\\x{:02x}", value & 0xFF, (value >> 8) & 0xFF);
  }
  const std::string raw = "raw_format {encoding: PCM_S16LE sample_rate_hz: 8000}";
  const std::string audio = std::format("{{audio {{content: '{}' {}}}}}", samples, raw);
  const std::string vector = "{vector {values: [1, -1, 0.5, 1] speech_seconds: 9 snr_db: 5}}";
  const std::string kept =
      std::format("voiceprint {{{}}}", SmallEngine().Extract(ShortRecording())->ShortDebugString());

  Target target{.run = Run, .prototype = &Session::default_instance()};
  const auto steps = std::to_array<std::string>({
      "verify {speaker_id: 'a' probe " + audio + " options {false_accept_rate: 0.1}}",
      "verify {" + kept + " probe " + vector + " options {iterations: 2 compensation: IMAP}}",
      "stream {messages {config {speaker_id: 'a' " + raw + "}} messages {audio: '" + samples +
          "'} messages {audio: '" + samples + "'}}",
      "compare {enrolment " + vector + " probe " + vector + "}",
      "extract {inputs " + vector + " model: 'narrowband'}",
      "batch_score {enrolments " + vector + " probes " + vector + " probes {" + kept + "}}",
      "identify {probe " + vector + " max_candidates: 2}",
      "identify {probe " + vector + " speaker_ids: 'a'}",
      "enroll {speaker_id: 'a' inputs " + vector + " replace: true}",
      "import_speakers {speakers {speaker_id: 'b' create_time {seconds: 1} " + kept + "}}",
      "list_speakers {page_size: 1}",
      "unlock_speaker {speaker_id: 'a'}",
      "raw {request: '\\n\\001a' method: 9}",
  });
  for (const std::string& step : steps) {
    Session session;
    Require(google::protobuf::TextFormat::ParseFromString(
        std::format("steps {{enroll {{speaker_id: 'a' request_id: 'r' inputs {{{}}}}}}} "
                    "steps {{{}}}",
                    kept, step),
        &session));
    target.seeds.push_back(session.SerializeAsString());
  }
  return target;
}

}  // namespace earmark::fuzz
