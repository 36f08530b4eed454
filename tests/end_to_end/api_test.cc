// What only a program sees: the client library, error details, and gRPC's own services.
#include <array>
#include <atomic>
#include <thread>

#include <absl/synchronization/mutex.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>

#include "earmark/v1/earmark.grpc.pb.h"
#include "tests/end_to_end/fixture.h"

namespace earmark {
namespace {

using absl::StatusCode;
using testing::HasSubstr;

v1::CompareRequest SelfComparison(const std::string& bytes) {
  v1::CompareRequest request;
  *request.mutable_enrolment() = *request.mutable_probe() = AudioInput(bytes);
  return request;
}

class Api : public EndToEnd {
 protected:
  std::shared_ptr<grpc::Channel> Channel() const {
    absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
  }

  // Sends one serialised message to any method. Returns the answer, or "error <code>".
  std::string Call(const std::string& method, const std::string& message,
                   grpc_compression_algorithm compression = GRPC_COMPRESS_NONE) const {
    grpc::GenericStub stub(Channel());
    grpc::ClientContext context;
    context.set_compression_algorithm(compression);
    const grpc::Slice slice(message);
    const grpc::ByteBuffer request(&slice, 1);
    grpc::ByteBuffer response;
    grpc::CompletionQueue queue;
    grpc::Status status;
    const auto call = stub.PrepareUnaryCall(&context, method, request, &queue);
    call->StartCall();
    call->Finish(&response, &status, &status);
    void* tag = nullptr;
    bool finished = false;
    queue.Next(&tag, &finished);
    grpc::Slice answer;
    if (!status.ok() || !response.DumpToSingleSlice(&answer).ok()) {
      return "error " + std::to_string(status.error_code());
    }
    return {answer.begin(), answer.end()};
  }

  bool IsHealthy(const std::string& service = "") const {
    // HealthCheckRequest{service}, and HealthCheckResponse{status: SERVING}.
    return Call("/grpc.health.v1.Health/Check",
                std::string{'\n', static_cast<char>(service.size())} + service) == "\x08\x01";
  }
};

TEST_F(Api, ServesHealthAndReflection) {
  EXPECT_TRUE(IsHealthy());
  EXPECT_TRUE(IsHealthy("earmark.v1.EarmarkService"));
  EXPECT_FALSE(IsHealthy("another.Service"));
  const std::string list_services{7 << 3 | 2, 0};
  EXPECT_THAT(Call("/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo", list_services),
              HasSubstr("earmark.v1.EarmarkService"));
}

TEST_F(Api, VerifiesAgainstAVoiceprintThatTheCallerKeeps) {
  const std::string before = StoreContents();
  const client::Client client = Connect();
  v1::ExtractRequest extract;
  *extract.add_inputs() = AudioInput(Wav(Voice::kCarlo, 15, 0));
  *extract.add_inputs() = AudioInput(Wav(Voice::kCarlo, 15, 1));
  v1::VerifyRequest verify;
  *verify.mutable_voiceprint() = client.Extract(extract).value().voiceprint();
  EXPECT_EQ(verify.voiceprint().recordings_size(), 2);
  *verify.mutable_probe() = AudioInput(Wav(Voice::kCarlo, 12, 2));
  EXPECT_EQ(client.Verify(verify).value().decision(), v1::Verdict::ACCEPT);
  *verify.mutable_probe() = AudioInput(Wav(Voice::kJune, 12));
  EXPECT_EQ(client.Verify(verify).value().decision(), v1::Verdict::REJECT);
  EXPECT_TRUE(StoreContents() == before);
}

TEST_F(Api, GivesAnInconclusiveTrialAReasonAndNoScore) {
  const v1::Verdict verdict = Connect().Compare(SelfComparison(SilentWav())).value();
  EXPECT_EQ(verdict.decision(), v1::Verdict::INCONCLUSIVE);
  EXPECT_EQ(verdict.reason(), "NO_SPEECH");
  EXPECT_NE(verdict.explanation(), "");
  EXPECT_FALSE(verdict.has_score());
}

TEST_F(Api, GivesEachErrorACodeAndAReason) {
  const client::Client client = Connect();
  const auto missing = FailsAs(StatusCode::kInvalidArgument, "MISSING_FIELD");
  EXPECT_THAT(client.Verify({}), missing);
  EXPECT_THAT(client.Compare({}), missing);
  EXPECT_THAT(client.Extract({}), missing);
  EXPECT_THAT(client.Enroll({}), FailsAs(StatusCode::kInvalidArgument, "INVALID_SPEAKER_ID"));
  EXPECT_THAT(client.Compare(SelfComparison("")),
              FailsAs(StatusCode::kInvalidArgument, "EMPTY_AUDIO"));

  v1::VerifyRequest stranger;
  stranger.set_speaker_id("stranger");
  EXPECT_THAT(client.Verify(stranger), FailsAs(StatusCode::kNotFound, "SPEAKER_NOT_FOUND"));

  v1::CompareRequest compare = SelfComparison(Wav(Voice::kJune, 5));
  compare.mutable_options()->set_compensation(static_cast<v1::Compensation::Method>(99));
  EXPECT_THAT(client.Compare(compare), FailsAs(StatusCode::kInvalidArgument, "INVALID_OPTION"));
  compare.mutable_options()->Clear();
  compare.mutable_probe()->mutable_audio()->mutable_raw_format()->set_sample_rate_hz(8'000);
  EXPECT_THAT(client.Compare(compare), FailsAs(StatusCode::kInvalidArgument, "INVALID_OPTION"));
}

TEST_F(Api, DeliversAnErrorThatQuotesALongValue) {
  v1::CompareRequest request = SelfComparison(Wav(Voice::kJune, 5));
  for (int i = 0; i < 50'000; ++i) *request.mutable_options()->mutable_model() += "€";
  const client::Result<v1::Verdict> result = Connect().Compare(request);
  ASSERT_FALSE(result.has_value());
  EXPECT_NE(result.error().reason, "") << result.error().message;
}

TEST_F(Api, TakesMessagesPastTheDefaultOfGrpcButNoneThatIsCompressed) {
  EXPECT_TRUE(Connect().Compare(SelfComparison(Wav(Voice::kJune, 70))).has_value());
  EXPECT_EQ(Call("/earmark.v1.EarmarkService/Compare",
                 SelfComparison(SilentWav()).SerializeAsString(), GRPC_COMPRESS_GZIP),
            "error " + std::to_string(grpc::UNIMPLEMENTED));
}

TEST_F(Api, RefusesWhatIsNoRequest) {
  const std::string invalid = "error " + std::to_string(grpc::INVALID_ARGUMENT);
  EXPECT_EQ(Call("/earmark.v1.EarmarkService/Verify", "\xFF\xFF"), invalid);
  EXPECT_EQ(Call("/earmark.v1.EarmarkService/StreamVerify", "\xFF\xFF"), invalid);
  EXPECT_EQ(Call("/earmark.v1.EarmarkService/Guess", ""),
            "error " + std::to_string(grpc::UNIMPLEMENTED));
}

TEST_F(Api, TellsTheRequestIdThatItLogs) {
  v1::EarmarkService::Stub stub(Channel());
  const auto id_for = [&](const std::string& chosen) {
    grpc::ClientContext context;
    context.AddMetadata("x-request-id", chosen);
    v1::Verdict verdict;
    EXPECT_FALSE(stub.Verify(&context, {}, &verdict).ok());
    const grpc::string_ref id = context.GetServerTrailingMetadata().find("x-request-id")->second;
    return std::string(id.data(), id.size());
  };
  EXPECT_EQ(id_for("order-17"), "order-17");
  const std::string made = id_for("not \"usable\"");
  EXPECT_THAT(made, testing::MatchesRegex("[0-9a-f]{16}"));
  EXPECT_THAT(server->ErrorsSoFar(), HasSubstr(R"("request_id":"order-17","method":"Verify")"));
  EXPECT_THAT(server->ErrorsSoFar(), HasSubstr(made));
}

TEST_F(Api, FailsHealthChecksButServesOnWhileBalancersNotice) {
  StartServer({"--shutdown-delay-seconds", "600", "--health-listen", "127.0.0.1:0"});
  const client::Client client = Connect();
  const std::string probes = AddressOf("health");
  const std::string calls = std::exchange(address, probes);
  EXPECT_TRUE(IsHealthy());
  EXPECT_EQ(Connect().GetServerInfo().error().code, StatusCode::kUnimplemented);

  kill(server->id(), SIGTERM);
  while (IsHealthy()) std::this_thread::yield();
  address = calls;
  EXPECT_FALSE(IsHealthy());
  EXPECT_THAT(client.Compare(SelfComparison(Wav(Voice::kJune, 5))), Succeeds());
}

TEST_F(Api, DropsWorkWhoseDeadlineHasPassed) {
  StartServer({"--workers", "1"});
  v1::ExtractRequest request;
  for (int i = 0; i < 100; ++i) *request.add_inputs() = AudioInput(Wav(Voice::kJune, 3));
  const client::Client patient = Connect();
  // The wait doubles until the request has arrived in time, which is long before it could be done.
  const auto dropped = [&] {
    const std::string log = server->ErrorsSoFar();
    return log.contains("DEADLINE_PASSED") || log.contains(R"("reason":"CANCELLED")");
  };
  for (std::chrono::milliseconds timeout{20}; !dropped(); timeout *= 2) {
    ASSERT_FALSE(client::Client({.server = address, .timeout = timeout}).Extract(request));
    ASSERT_THAT(patient.ListNoiseModels(), Succeeds());  // Waits for the one worker.
  }
}

class Overload : public Api, public testing::WithParamInterface<const char*> {};

// Each request is over 1 MiB, and there are fewer callers than may wait by default.
INSTANTIATE_TEST_SUITE_P(, Overload, testing::Values("--max-waiting-calls", "--max-waiting-mib"));

TEST_P(Overload, IsShedAndTheServerStaysHealthy) {
  StartServer({"--workers", "1", GetParam(), "1"});
  const client::Client client = Connect();
  const v1::CompareRequest request = SelfComparison(Wav(Voice::kJune, 30));
  std::atomic<int> answered = 0;
  std::atomic<int> refused = 0;
  {
    std::array<std::jthread, 8> callers;
    for (std::jthread& caller : callers) {
      caller = std::jthread([&] {
        for (int i = 0; i < 50 && refused == 0; ++i) {
          const client::Result<v1::Verdict> result = client.Compare(request);
          ++(result ? answered : refused);
          if (result) continue;
          EXPECT_THAT(result, FailsAs(StatusCode::kResourceExhausted, "OVERLOADED"));
        }
      });
    }
    EXPECT_TRUE(IsHealthy());
  }
  EXPECT_GT(answered, 0);
  EXPECT_GT(refused, 0);
  EXPECT_TRUE(client.Compare(request).has_value());
}

}  // namespace
}  // namespace earmark
