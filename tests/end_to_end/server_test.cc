// Starting, configuring and stopping the server.
#include <filesystem>
#include <format>

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/audio/wav.h"
#include "core/base/files.h"
#include "tests/end_to_end/fixture.h"
#include "tests/support/sounds.h"

namespace earmark {
namespace {

using Server = EndToEnd;

TEST_F(Server, StopsCleanlyOnASignal) {
  EXPECT_THAT(server->Stop(SIGTERM), Exits(kSuccess, "SIGTERM"));
  StartServer();
  EXPECT_THAT(server->Stop(SIGINT), Exits(kSuccess, "SIGINT"));
}

TEST_F(Server, KeepsAnAcknowledgedEnrolmentWhenKilled) {
  EnrollAllison();
  StartServer();
  const std::string again = Recording(Voice::kAllison, 12, 1);
  EXPECT_THAT(Earmark({"verify", "allison", again}), Exits(kSuccess, "ACCEPT"));
  EXPECT_THAT(Earmark({"enroll", "allison", again}), Exits(kSuccess, "2 recordings"));
}

TEST_F(Server, DoesNotShareAPort) {
  EXPECT_THAT(RunServer({"--listen", address}), Exits(kFailed, "cannot listen on " + address));
}

TEST_F(Server, StaysOnLoopbackUnlessToldOtherwise) {
  const std::string flag = "--allow-unprotected-network-access";
  EXPECT_THAT(RunServer({"--listen", "0.0.0.0:0"}), Exits(kFailed, flag));
  EXPECT_THAT(RunServer({"--listen", "0.0.0.0:0"}, {"EARMARK_ALLOW_UNPROTECTED_NETWORK_ACCESS=0"}),
              Exits(kFailed, flag));
}

TEST_F(Server, RefusesBadSettings) {
  EXPECT_THAT(RunServer({}, {"EARMARK_WORKERS=0"}), Exits(kFailed, "--workers"));
  EXPECT_THAT(RunServer({"--max-audio-seconds", "nan"}), Exits(kFailed, "--max-audio-seconds"));
  EXPECT_THAT(RunServer({"--store", File("notes.txt", std::string(2'000, 'x'))}),
              Exits(kFailed, "not a database"));
  EXPECT_THAT(RunServer({"--models", folder.path() / "absent"}), Exits(kFailed, "absent"));
}

TEST_F(Server, RefusesADamagedModel) {
  EnrollAllison();
  const std::string before = StoreContents();
  const std::string whole = ReadFile(ModelFile("narrowband")).value();
  std::string flipped = whole;
  flipped[whole.size() / 2] ^= 1;
  for (const std::string& damaged : Words{flipped, whole.substr(0, whole.size() / 2), ""}) {
    const std::filesystem::path model = File("models/damaged.model", damaged);
    EXPECT_THAT(RunServer({"--models", model.parent_path()}), Exits(kFailed, model.string()));
  }
  EXPECT_TRUE(StoreContents() == before);
}

TEST_F(Server, ServesOnWhenAReloadFindsADamagedModel) {
  const std::string whole = ReadFile(ModelFile("narrowband")).value();
  const std::filesystem::path model = File("models/only.model", whole);
  StartServer({"--models", model.parent_path()});
  EnrollAllison();
  File("models/only.model", whole.substr(0, whole.size() / 2));
  Reload();
  EXPECT_THAT(server->ErrorsSoFar(), testing::HasSubstr("not reloaded"));
  EXPECT_THAT(Earmark({"verify", "allison", Recording(Voice::kAllison, 12, 1)}),
              Exits(kSuccess, "ACCEPT"));
}

TEST_F(Server, PublishesMetrics) {
  StartServer({"--metrics-listen", "127.0.0.1:0", "--workers", "3"});
  EnrollAllison();
  const std::string noisy = EncodeWav(InHiss(Speech(Voice::kAllison, 12, 1), 5)).value();
  const v1::Verdict verdict = Connect().Verify(Verifying("allison", AudioInput(noisy))).value();
  EXPECT_THAT(Connect().Verify(Verifying("nobody", {})), testing::Not(Succeeds()));
  Reload();

  const Outcome page = Process({"curl", "-sSf", AddressOf("metrics") + "/metrics"}).Wait();
  for (const std::string& line : Words{
           R"(earmark_calls_total{code="OK",method="Enroll",reason=""} 1)",
           R"(earmark_calls_total{code="NOT_FOUND",method="Verify",reason="SPEAKER_NOT_FOUND"} 1)",
           R"(earmark_call_seconds_count{method="Verify"} 2)",
           R"(earmark_stage_seconds_count{stage="queue"} 3)",
           R"(earmark_stage_seconds_count{stage="extract"} 2)",
           std::format(R"(earmark_decisions_total{{decision="{}",method="Verify"}} 1)",
                       v1::Verdict::Decision_Name(verdict.decision())),
           std::format(R"(earmark_compensated_probes_total{{noise_model="{}"}} 1)",
                       verdict.compensation().noise_model()),
           R"(earmark_probe_snr_db_bucket{le="15"} 1)",
           R"(earmark_reloads_total{outcome="ok",part="models"} 1)", "earmark_workers 3",
           "earmark_waiting_calls 0"}) {
    EXPECT_THAT(page, Exits(0, line + '\n'));
  }
  EXPECT_FALSE(page.out.contains("allison"));
  for (const char* flag : {"--metrics-listen", "--health-listen"}) {
    EXPECT_THAT(RunServer({flag, address}), Exits(kFailed, std::string("one with ") + flag));
  }
}

TEST_F(Server, HoldsToTheLimitsThatItIsGiven) {
  StartServer({"--max-message-mib", "1", "--max-audio-seconds", "20"},
              {"EARMARK_MAX_RECORDINGS=2"});
  EXPECT_THAT(Earmark({"info"}), Exits(kSuccess, "request: 1 MiB\n  audio: 20 s"));
  EXPECT_THAT(Earmark({"extract", Recording(Voice::kJune, 25)}), Exits(kFailed, "OVER_LIMIT"));
  EXPECT_THAT(Earmark({"extract", Recording(Voice::kJune, 40)}), Exits(kFailed, "shorter"));

  const std::string june = Recording(Voice::kJune, 5);
  EXPECT_THAT(Earmark({"enroll", "june", june}), Exits(kSuccess, "1 recording"));
  EXPECT_THAT(Earmark({"enroll", "june", june, june}), Exits(kFailed, "TOO_MANY_RECORDINGS"));
  EXPECT_THAT(Earmark({"enroll", "june", june}), Exits(kSuccess, "2 recordings"));
}

TEST_F(Server, IsMissedByAClientThatSaysWhatToDo) {
  // A port that this test holds, and on which nothing listens.
  const int held = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in bound{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof bound;
  ASSERT_EQ(bind(held, reinterpret_cast<sockaddr*>(&bound), size), 0);
  ASSERT_EQ(getsockname(held, reinterpret_cast<sockaddr*>(&bound), &size), 0);
  EXPECT_THAT(Earmark({"info", "--server", std::format("127.0.0.1:{}", ntohs(bound.sin_port))}),
              Exits(kFailed, "Start one with `earmark-server`"));
  close(held);
}

}  // namespace
}  // namespace earmark
