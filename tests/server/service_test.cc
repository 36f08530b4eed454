// The service without gRPC, so that a thread sanitizer can watch it.
#include "server/service/service.h"

#include <array>
#include <atomic>
#include <ranges>
#include <thread>

#include "server/service/wire.h"
#include "server/store/open.h"
#include "tests/end_to_end/requests.h"
#include "tests/support/folders.h"
#include "tests/support/status_matchers.h"

namespace earmark::server {
namespace {

template <typename Work>
void OnThreads(int count, const Work& work) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) threads.emplace_back(work, i);
}

class ServiceTest : public testing::Test {
 protected:
  template <typename Response>
  absl::StatusOr<Response> Ask(std::string_view name, const google::protobuf::Message& request,
                               std::function<absl::Status()> may_go_on = absl::OkStatus) {
    const ApiMethod& method = *std::ranges::find(ApiMethods(), name, &ApiMethod::name);
    ASSIGN_OR_RETURN(Call call, service.Begin(method, Caller::Anonymous(), std::move(may_go_on)));
    ASSIGN_OR_RETURN(const std::string bytes, method.answer(call, request.SerializeAsString()));
    Response response;
    response.ParseFromString(bytes);
    return response;
  }

  absl::Status Enroll(int person) {
    return Ask<v1::EnrollResponse>("Enroll", Enrolling(std::to_string(person), crowd.Voice(person)))
        .status();
  }

  const TemporaryFolder folder;
  const std::unique_ptr<Database> store = OpenStore(folder.path() / "speakers.db").value();
  const Engine engine = Engine::Load(EARMARK_MODELS).value();
  const Crowd crowd{.dimension = engine.Describe().front().dimension};
  Service service{engine, *store, {}};
};

TEST(ApiMethods, AreThoseOfTheProto) {
  const auto& described = *v1::Speaker::descriptor()->file()->FindServiceByName("EarmarkService");
  EXPECT_EQ(ApiMethods().size(), described.method_count());
  for (const ApiMethod& method : ApiMethods()) {
    const auto* found = described.FindMethodByName(std::string(method.name));
    ASSERT_NE(found, nullptr) << method.name;
    EXPECT_EQ(found->client_streaming(), method.answer == nullptr);
  }
}

TEST(ParseRequest, RefusesAFloodOfEmptyFieldsButNoRealRequest) {
  v1::BatchScoreRequest real;
  for (int i = 0; i < 10'000; ++i) *real.add_probes() = Crowd{.dimension = 50}.Voice(i);
  v1::BatchScoreRequest parsed;
  EXPECT_OK(ParseRequest(real.SerializeAsString(), parsed));
  EXPECT_EQ(parsed.probes_size(), real.probes_size());

  v1::BatchScoreRequest flood;
  v1::Voiceprint& voiceprint = *flood.add_probes()->mutable_voiceprint();
  for (int i = 0; i < 100'000; ++i) voiceprint.add_recordings();
  const std::string bytes = flood.SerializeAsString();
  EXPECT_THAT(ParseRequest(bytes, parsed), FailsWith(kMalformedRequest, "too many fields"));
  EXPECT_THAT(ParseRequest(bytes.substr(0, 99), parsed), HasReason(kMalformedRequest));
}

TEST_F(ServiceTest, AnswersNoMoreFailuresThanTheLimitWhenAllComeAtOnce) {
  ASSERT_OK(Enroll(1));
  std::atomic<int> answered = 0;
  OnThreads(40, [&](int /*thread*/) {
    const auto verdict = Ask<v1::Verdict>("Verify", Verifying("1", crowd.Opposite(1)));
    if (verdict.ok()) ++answered;
    EXPECT_THAT(verdict.status(), testing::AnyOf(IsOk(), HasReason(kTooManyAttempts)));
  });
  EXPECT_EQ(answered, AttemptLimits().max_failed);
}

TEST_F(ServiceTest, RefusesNoneOfManySuccessesAtOnce) {
  ASSERT_OK(Enroll(1));
  OnThreads(40, [&](int /*thread*/) {
    EXPECT_OK(Ask<v1::Verdict>("Verify", Verifying("1", crowd.Voice(1))));
  });
}

TEST_F(ServiceTest, ForgivesOneFailureAtATime) {
  ASSERT_OK(Enroll(1));
  const SpeakerTable table({*store, kDefaultTenant});
  const StoredSpeaker speaker = table.Get("1").value();
  AttemptLimiter limiter({.max_failed = 3, .window_seconds = 3 * 3'600});
  for (int i = 0; i < 3; ++i) EXPECT_OK(limiter.Settle(table, speaker, /*failed=*/true));
  EXPECT_THAT(limiter.Settle(table, speaker, /*failed=*/false), HasReason(kTooManyAttempts));

  ASSERT_OK(table.ChangeAttempts(speaker, [](Time time) { return time - std::chrono::hours(1); }));
  EXPECT_EQ(limiter.FailuresOf(table.Get("1").value()), 2);
  EXPECT_OK(limiter.Settle(table, speaker, /*failed=*/false));
  EXPECT_OK(limiter.Settle(table, speaker, /*failed=*/true));
  EXPECT_THAT(limiter.Settle(table, speaker, /*failed=*/true), HasReason(kTooManyAttempts));
}

TEST_F(ServiceTest, IdentifiesExactlyWhoIsEnrolledWhileOthersComeAndGo) {
  const auto identify = [&](int person) {
    absl::StatusOr<v1::IdentifyResponse> found;
    do {
      found = Ask<v1::IdentifyResponse>("Identify", Identifying(crowd.Voice(person)));
    } while (ReasonOf(found.status()) == kSpeakersLoading.name);
    return found.value().candidates().empty() ? "" : found->candidates(0).speaker_id();
  };
  OnThreads(4, [&](int thread) {
    for (int person = thread * 10; person < thread * 10 + 6; ++person) {
      const std::string id = std::to_string(person);
      EXPECT_OK(Enroll(person));
      EXPECT_EQ(identify(person), id);
      if (person == 2) service.Replace(Engine::Load(EARMARK_MODELS "/wideband.model").value());
      if (person % 2 == 0) continue;
      EXPECT_OK(
          Ask<v1::DeleteSpeakerResponse>("DeleteSpeaker", About<v1::DeleteSpeakerRequest>(id)));
      EXPECT_NE(identify(person), id);
    }
  });
}

TEST_F(ServiceTest, TakesUpAnInterruptedReadingOfTheSpeakers) {
  for (int person = 0; person < 3; ++person) ASSERT_OK(Enroll(person));
  const v1::IdentifyRequest request = Identifying(crowd.Voice(1));
  const auto after_one_page = [asked = 0] mutable {
    return ++asked <= 2 ? absl::OkStatus() : absl::CancelledError();
  };
  EXPECT_TRUE(
      absl::IsCancelled(Ask<v1::IdentifyResponse>("Identify", request, after_one_page).status()));
  ASSERT_OK(Ask<v1::DeleteSpeakerResponse>("DeleteSpeaker", About<v1::DeleteSpeakerRequest>("1")));
  EXPECT_EQ(Ask<v1::IdentifyResponse>("Identify", request).value().compared_count(), 2);
}

}  // namespace
}  // namespace earmark::server
