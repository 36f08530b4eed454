// StreamVerify, and what the server does about streams that are open.
#include <thread>

#include "tests/end_to_end/fixture.h"

namespace earmark {
namespace {

using absl::StatusCode;
using client::VerifyStream;
using Config = v1::StreamVerifyRequest::Config;

constexpr std::size_t kSecondBytes = 32'000;

client::Result<v1::StreamVerifyResponse> Last(VerifyStream& stream) {
  while (true) {
    client::Result<v1::StreamVerifyResponse> response = stream.Read();
    if (!response || response->has_verdict()) return response;
  }
}

class Streams : public EndToEnd {
 protected:
  void SetUp() override {}

  void Start(const Words& flags = {}) {
    StartServer(flags);
    EnrollAllison();
    client = Connect();
  }

  // A stream of which the server has heard, and answered, the first seconds.
  std::unique_ptr<VerifyStream> Begin(const std::string& wav) const {
    auto config = About<Config>("allison");
    config.set_wait_for_end(true);
    std::unique_ptr<VerifyStream> stream = client.StreamVerify(config);
    stream->Write(wav.substr(0, 5 * kSecondBytes));
    for (const int seconds : {2, 4}) EXPECT_EQ(stream->Read().value().audio_seconds(), seconds);
    return stream;
  }

  static client::Result<v1::StreamVerifyResponse> End(VerifyStream& stream,
                                                      const std::string& wav) {
    stream.Write(wav.substr(5 * kSecondBytes));
    stream.Close();
    return Last(stream);
  }

  int FailedAttempts() const {
    return client.GetSpeaker(About<v1::GetSpeakerRequest>("allison")).value().failed_attempts();
  }

  const std::string allison = Wav(Voice::kAllison, 20, 1);
  client::Client client;
};

TEST_F(Streams, DecideBeforeTheCallerHasFinished) {
  Start();
  for (const auto& [wav, decision] :
       {std::pair{allison, v1::Verdict::ACCEPT}, {Wav(Voice::kCarlo, 20), v1::Verdict::REJECT}}) {
    const auto stream = client.StreamVerify(About<Config>("allison"));
    for (std::size_t at = 0; at < wav.size() - 640 && stream->Write(wav.substr(at, 640));)
      at += 640;
    const v1::StreamVerifyResponse last = Last(*stream).value();
    EXPECT_EQ(last.verdict().decision(), decision);
    EXPECT_TRUE(last.early());
  }
  EXPECT_EQ(FailedAttempts(), 1);
}

TEST_F(Streams, CountAsOneFailedAttemptUnlessTheyEndInSuccess) {
  Start({"--max-failed-attempts", "2"});
  const auto whole = Begin(allison);
  EXPECT_EQ(FailedAttempts(), 1);
  EXPECT_EQ(End(*whole, allison).value().verdict().DebugString(),
            client.Verify(Verifying("allison", AudioInput(allison))).value().DebugString());
  EXPECT_EQ(FailedAttempts(), 0);

  // The caller hangs up on two, and a third was opened while there were attempts left.
  const auto spare = client.StreamVerify(About<Config>("allison"));
  for (int i = 0; i < 2; ++i) Begin(allison);
  spare->Write(allison);
  const auto locked = FailsAs(StatusCode::kResourceExhausted, "TOO_MANY_ATTEMPTS");
  EXPECT_THAT(Last(*spare), locked);
  EXPECT_THAT(client.StreamVerify(About<Config>("allison"))->Read(), locked);
}

TEST_F(Streams, SayWhatIsWrongWithThem) {
  Start({"--max-message-mib", "1", "--max-audio-seconds", "31"});
  const auto outcome = [&](const Config& config, const std::string& piece, int pieces = 1) {
    const auto stream = client.StreamVerify(config);
    for (int i = 0; i < pieces; ++i) stream->Write(piece);
    stream->Close();
    return Last(*stream);
  };
  auto config = About<Config>("allison");
  EXPECT_THAT(outcome({}, ""), FailsAs(StatusCode::kInvalidArgument, "MISSING_FIELD"));
  EXPECT_THAT(outcome(config, ""), FailsAs(StatusCode::kInvalidArgument, "EMPTY_AUDIO"));
  EXPECT_THAT(outcome(config, "<html>"),
              FailsAs(StatusCode::kInvalidArgument, "UNSUPPORTED_AUDIO"));
  EXPECT_EQ(outcome(config, SilentWav()).value().verdict().reason(), "NO_SPEECH");
  EXPECT_THAT(outcome(config, std::string(100'000, 'x'), 11),
              FailsAs(StatusCode::kOutOfRange, "STREAM_TOO_LARGE"));
  config.mutable_raw_format()->set_encoding(v1::RawFormat::ULAW);
  config.mutable_raw_format()->set_sample_rate_hz(8'000);
  EXPECT_THAT(outcome(config, std::string(8'000, '\xFF'), 40),
              FailsAs(StatusCode::kInvalidArgument, "AUDIO_OVER_LIMIT"));
  EXPECT_EQ(FailedAttempts(), 0);
}

TEST_F(Streams, HoldNoWorkerAndAreBoundedInNumberAndBytes) {
  Start({"--workers", "1", "--max-open-calls", "4", "--max-stream-mib", "1"});
  const auto overloaded = FailsAs(StatusCode::kResourceExhausted, "OVERLOADED");
  const auto first = Begin(allison);
  const auto second = Begin(allison);
  EXPECT_THAT(client.ListNoiseModels(), Succeeds());
  second->Write(std::string(800'000, '\0'));
  EXPECT_THAT(Last(*second), overloaded);
  EXPECT_THAT(End(*first, allison), Succeeds());

  Start({"--max-open-calls", "1", "--store", folder.path() / "second.db"});
  while (!client.GetServerInfo()) std::this_thread::yield();
  std::unique_ptr<VerifyStream> only;
  do {  // The call before may take a moment to close.
    only = client.StreamVerify(About<Config>("allison"));
    only->Write(SilentWav());
  } while (!only->Read());
  EXPECT_THAT(client.ListNoiseModels(), overloaded);
}

TEST_F(Streams, AreEndedWhenTheyFallSilent) {
  StartServer();
  EnrollAllison();
  StartServer({"--max-idle-seconds", "1"});
  EXPECT_THAT(Connect().StreamVerify(About<Config>("allison"))->Read(),
              FailsAs(StatusCode::kDeadlineExceeded, ""));
  EXPECT_TRUE(server->AwaitErrors("CALLER_TOO_SLOW"));
}

TEST_F(Streams, KeepTheirModelsThroughAReloadAndFinishBeforeAStop) {
  const std::filesystem::path link = folder.path() / "models";
  std::filesystem::create_directory_symlink(EARMARK_MODELS, link);
  Start({"--models", link, "--drain-seconds", "600"});
  const auto stream = Begin(allison);
  std::filesystem::remove(link);
  std::filesystem::create_symlink(ModelFile("narrowband"), link);
  Reload();
  EXPECT_EQ(client.GetServerInfo().value().models_size(), 1);

  kill(server->id(), SIGTERM);
  while (Connect().GetServerInfo()) std::this_thread::yield();
  EXPECT_EQ(End(*stream, allison).value().verdict().model(), "wideband");
  EXPECT_EQ(server->Wait().status, kSuccess);
}

TEST_F(Streams, DoNotHoldUpAStopPastTheDrainTime) {
  Start({"--drain-seconds", "0"});
  const auto stream = Begin(allison);
  EXPECT_EQ(server->Stop(SIGTERM).status, kSuccess);
  EXPECT_FALSE(stream->Read().has_value());
}

}  // namespace
}  // namespace earmark
