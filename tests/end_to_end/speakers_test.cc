// Stored speakers: on two replicas of either store, and when a server, a disk or a database fails.
#include <array>
#include <atomic>
#include <filesystem>
#include <format>
#include <map>
#include <ranges>
#include <thread>

#include <sys/resource.h>

#include "core/base/files.h"
#include "tests/end_to_end/fixture.h"
#include "tests/end_to_end/postgres.h"

namespace earmark {
namespace {

using absl::StatusCode;
using client::Client;

const auto kNotFound = FailsAs(StatusCode::kNotFound, "SPEAKER_NOT_FOUND");
const auto kLocked = FailsAs(StatusCode::kResourceExhausted, "TOO_MANY_ATTEMPTS");
const auto kStoreIsAway = FailsAs(StatusCode::kUnavailable, "STORE_UNAVAILABLE");

std::map<std::string, int> RecordingCounts(const Client& client, int page_size = 1'000) {
  std::map<std::string, int> counts;
  v1::ListSpeakersRequest request;
  request.set_page_size(page_size);
  do {
    const v1::ListSpeakersResponse page = client.ListSpeakers(request).value();
    EXPECT_LE(page.speakers_size(), page_size);
    for (const v1::Speaker& speaker : page.speakers()) {
      EXPECT_TRUE(counts.emplace(speaker.speaker_id(), speaker.recordings_size()).second);
    }
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return counts;
}

class Replicas : public EndToEnd, public testing::WithParamInterface<StoreKind> {
 protected:
  void SetUp() override {
    if (GetParam() == StoreKind::kPostgres) store = postgres.emplace().url();
    StartServer();
    one = Connect();
    other = Client({.server = StartReplica()});
    crowd = CrowdFor(one);
  }

  std::optional<PrivatePostgres> postgres;
  Client one;
  Client other;
  Crowd crowd;
};

INSTANTIATE_TEST_SUITE_P(, Replicas, testing::Values(StoreKind::kSqlite, StoreKind::kPostgres));

TEST_P(Replicas, EnrolOnceForEachRequestId) {
  const v1::EnrollRequest request = Enrolling("ann", crowd.Voice(1), "first");
  const auto repeat = [&](const Client* client) {
    EXPECT_EQ(client->Enroll(request).value().recording_count(), 1);
  };
  {
    const std::array callers{std::jthread(repeat, &one), std::jthread(repeat, &other),
                             std::jthread(repeat, &one), std::jthread(repeat, &other)};
  }
  EXPECT_EQ(one.Enroll(Enrolling("ann", crowd.Voice(1), "second")).value().recording_count(), 2);
  repeat(&other);
  EXPECT_EQ(other.Enroll(request).value().speaker_id(), "ann");
  EXPECT_THAT(other.Enroll(Enrolling("ann", crowd.Voice(2), "first")),
              FailsAs(StatusCode::kAlreadyExists, "REQUEST_ID_REUSED"));
  EXPECT_EQ(RecordingCounts(other).at("ann"), 2);
}

TEST_P(Replicas, ForgetADeletedSpeakerAtOnce) {
  for (int i = 0; i < 7; ++i) {
    ASSERT_THAT(one.Enroll(Enrolling(std::to_string(i), crowd.Voice(i), "id")), Succeeds());
  }
  EXPECT_EQ(RecordingCounts(other, /*page_size=*/3).size(), 7);
  EXPECT_EQ(other.Identify(Identifying(crowd.Voice(3))).value().speaker_id(), "3");

  const auto deletion = About<v1::DeleteSpeakerRequest>("3");
  ASSERT_THAT(one.DeleteSpeaker(deletion), Succeeds());
  const v1::IdentifyResponse found = other.Identify(Identifying(crowd.Voice(3))).value();
  EXPECT_EQ(found.compared_count(), 6);
  EXPECT_NE(found.candidates(0).speaker_id(), "3");
  EXPECT_THAT(other.Verify(Verifying("3", crowd.Voice(3))), kNotFound);
  EXPECT_THAT(other.DeleteSpeaker(deletion), kNotFound);

  ASSERT_THAT(one.Enroll(Enrolling("3", crowd.Voice(30), "id")), Succeeds());
  EXPECT_EQ(other.Identify(Identifying(crowd.Voice(30))).value().speaker_id(), "3");
}

TEST_P(Replicas, ShareTheLimitOnAttempts) {
  for (const char* id : {"ann", "bob"}) {
    ASSERT_THAT(one.Enroll(Enrolling(id, crowd.Voice(1))), Succeeds());
  }
  std::atomic<int> answered = 0;
  {
    std::vector<std::jthread> callers(30);
    for (std::size_t i = 0; i < callers.size(); ++i) {
      callers[i] = std::jthread([&, i] {
        const auto verdict = (i % 2 == 0 ? one : other).Verify(Verifying("ann", crowd.Opposite(1)));
        if (verdict) ++answered;
        EXPECT_THAT(verdict, testing::AnyOf(Decides(v1::Verdict::REJECT), kLocked));
      });
    }
  }
  EXPECT_EQ(answered, one.GetServerInfo().value().limits().max_failed_attempts());
  EXPECT_THAT(other.Verify(Verifying("bob", crowd.Voice(1))), Decides(v1::Verdict::ACCEPT));

  StartServer();
  EXPECT_THAT(Connect().Verify(Verifying("ann", crowd.Voice(1))), kLocked);
  EXPECT_TRUE(other.GetSpeaker(About<v1::GetSpeakerRequest>("ann")).value().has_unlock_time());
  ASSERT_THAT(other.UnlockSpeaker(About<v1::UnlockSpeakerRequest>("ann")), Succeeds());
  EXPECT_THAT(Connect().Verify(Verifying("ann", crowd.Voice(1))), Decides(v1::Verdict::ACCEPT));
}

TEST_P(Replicas, TakeTheExportOfASqliteStore) {
  const std::string source = StartReplica({"--store", folder.path() / "source.db"});
  const Client old({.server = source});
  for (int i = 0; i < 3; ++i) {
    ASSERT_THAT(old.Enroll(Enrolling(std::format("Zoë \"{}\"", i), crowd.Voice(i))), Succeeds());
  }
  const std::string file = folder.path() / "all.jsonl";
  ASSERT_THAT(Earmark({"speakers", "export", file, "--server", source}), Exits(kSuccess, "3 exp"));
  EXPECT_THAT(Earmark({"speakers", "import", file}), Exits(kSuccess, "3 created"));
  EXPECT_THAT(Earmark({"speakers", "import", "-"}, file), Exits(kSuccess, "3 unchanged"));
  const std::string exported = ReadFile(file).value();
  EXPECT_EQ(Earmark({"speakers", "export"}).out, exported);

  v1::EnrollRequest change = Enrolling("Zoë \"2\"", crowd.Voice(9));
  change.set_replace(true);
  ASSERT_THAT(one.Enroll(change), Succeeds());
  ASSERT_THAT(one.DeleteSpeaker(About<v1::DeleteSpeakerRequest>("Zoë \"0\"")), Succeeds());
  EXPECT_THAT(Earmark({"speakers", "import", file}), Exits(kFailed, "SPEAKER_EXISTS"));
  EXPECT_THAT(Earmark({"speakers", "import", File("cut", exported.substr(0, exported.size() - 9))}),
              Exits(kFailed, "line 3 is not a whole speaker"));
  EXPECT_EQ(RecordingCounts(one).size(), 2);
  EXPECT_THAT(
      Earmark({"speakers", "import", File("saved", "\xEF\xBB\xBF\r\n" + exported), "--replace"}),
      Exits(kSuccess, "1 created, 1 replaced, 1 unchanged"));
}

using Failures = EndToEnd;

TEST_F(Failures, OfTheDatabaseStopOnlyTheCallsThatNeedIt) {
  PrivatePostgres postgres;
  StartServer({"--store", postgres.url()});
  const Client client = Connect();
  const Crowd crowd = CrowdFor(client);
  const v1::VerifyRequest verify = Verifying("ann", crowd.Voice(1));
  ASSERT_THAT(client.Enroll(Enrolling("ann", crowd.Voice(1))), Succeeds());
  ASSERT_THAT(client.Identify(Identifying(crowd.Voice(1))), Succeeds());

  postgres.Crash();
  EXPECT_THAT(client.Verify(verify), kStoreIsAway);
  EXPECT_THAT(client.Enroll(Enrolling("bob", crowd.Voice(2))), kStoreIsAway);
  EXPECT_THAT(client.Identify(Identifying(crowd.Voice(1))), kStoreIsAway);
  v1::CompareRequest compare;
  *compare.mutable_enrolment() = *compare.mutable_probe() = crowd.Voice(1);
  EXPECT_THAT(client.Compare(compare), Decides(v1::Verdict::ACCEPT));

  postgres.Start();
  while (testing::Value(client.Verify(verify), kStoreIsAway)) std::this_thread::yield();
  EXPECT_THAT(client.Verify(verify), Decides(v1::Verdict::ACCEPT));
  postgres.Crash();
  postgres.Start();
  EXPECT_THAT(client.Verify(verify), Decides(v1::Verdict::ACCEPT));  // With no error in between.
}

// Each enrolment has three recordings, so a part of one would show.
TEST_F(Failures, OfTheServerLoseNoAcknowledgedEnrolmentAndLeaveNoHalf) {
  constexpr int kRounds = 100;
  constexpr int kCallers = 4;
  const Words flags{"--models", ModelFile("narrowband"), "--workers", "4"};
  std::array<std::map<std::string, int>, kCallers> acknowledged;
  Random random(1);
  for (int round = 0; round < kRounds; ++round) {
    StartServer(flags);
    const Client client = Connect();
    const v1::Input voice = CrowdFor(client).Voice(1);
    std::atomic<int> answers = 0;
    std::vector<std::jthread> callers(kCallers);
    for (int caller = 0; caller < kCallers; ++caller) {
      callers[caller] = std::jthread([&, caller] {
        for (int turn = 0;; ++turn) {
          auto request = Enrolling(std::format("{} {} {}", round, caller, turn / 2), voice);
          *request.add_inputs() = *request.add_inputs() = voice;
          const client::Result<v1::EnrollResponse> response = client.Enroll(request);
          ++answers;
          if (!response) return;
          acknowledged[caller][request.speaker_id()] = response->recording_count();
        }
      });
    }
    while (answers == 0) std::this_thread::yield();
    std::this_thread::sleep_for(std::chrono::microseconds(random.Below(20'000)));
    server->Stop(SIGKILL);
  }

  StartServer();
  std::map<std::string, int> stored = RecordingCounts(Connect());
  EXPECT_GE(stored.size(), kRounds);
  for (const auto& [id, count] : stored) EXPECT_EQ(count % 3, 0) << id;
  for (const auto& [id, count] : acknowledged | std::views::join)
    EXPECT_GE(stored[id], count) << id;
}

// A limit on the size of the server's files stands in for the disk, which only root could fill.
TEST_F(Failures, OfAFullDiskLoseNothingAndGiveNoFreeAttempts) {
  const Client client = Connect();
  const Crowd crowd = CrowdFor(client);
  const auto limit_files = [&](rlim_t bytes) {
    const rlimit limit{.rlim_cur = bytes, .rlim_max = RLIM_INFINITY};
    ASSERT_EQ(prlimit(server->id(), RLIMIT_FSIZE, &limit, nullptr), 0);
  };
  const auto enrol = [&](int i) {
    return client.Enroll(Enrolling(std::to_string(i), crowd.Voice(i)));
  };
  limit_files(300'000);
  int enrolled = 0;
  while (enrolled < 1'000 && enrol(enrolled)) ++enrolled;
  ASSERT_GT(enrolled, 1);
  EXPECT_THAT(enrol(enrolled), kStoreIsAway);
  EXPECT_EQ(RecordingCounts(client).size(), enrolled);

  limit_files(1);
  EXPECT_THAT(client.Verify(Verifying("0", crowd.Voice(0))), Decides(v1::Verdict::ACCEPT));
  EXPECT_THAT(client.Verify(Verifying("0", crowd.Opposite(0))), kStoreIsAway);
  EXPECT_THAT(client.Verify(Verifying("0", crowd.Voice(0))), kStoreIsAway);

  limit_files(RLIM_INFINITY);
  EXPECT_THAT(client.Verify(Verifying("0", crowd.Voice(0))), Decides(v1::Verdict::ACCEPT));
  EXPECT_EQ(client.GetSpeaker(About<v1::GetSpeakerRequest>("0")).value().failed_attempts(), 0);
  EXPECT_THAT(enrol(enrolled), Succeeds());
  StartServer();
  EXPECT_EQ(RecordingCounts(Connect()).size(), enrolled + 1);
}

using Files = EndToEnd;

TEST_F(Files, OfTheStoreKeepNeitherTheIdNorTheVectorAfterADelete) {
  const Client client = Connect();
  const v1::Input voice = CrowdFor(client).Voice(1);
  const std::string id = "a name to be forgotten";
  ASSERT_THAT(client.Enroll(Enrolling(id, voice, "request of " + id)), Succeeds());
  ASSERT_THAT(client.Enroll(Enrolling(id, voice)), Succeeds());
  const std::string_view values(reinterpret_cast<const char*>(voice.vector().values().data()), 32);
  ASSERT_TRUE(StoreContents().contains(id) && StoreContents().contains(values));

  ASSERT_THAT(client.DeleteSpeaker(About<v1::DeleteSpeakerRequest>(id)), Succeeds());
  EXPECT_FALSE(StoreContents().contains(id));
  EXPECT_FALSE(StoreContents().contains(values));
}

TEST_F(Files, OfABackupThatWasMadeWhileServingHoldAllThatWasAcknowledged) {
  EnrollAllison();
  const std::string copy = folder.path() / "copy.db";
  ASSERT_EQ(Process({"sqlite3", store, std::format("VACUUM INTO '{}'", copy)}).Wait().status, 0);
  StartServer({"--store", copy});
  EXPECT_THAT(Earmark({"verify", "allison", Recording(Voice::kAllison, 12, 1)}),
              Exits(kSuccess, "ACCEPT"));
}

TEST_F(Files, AreNotTouchedByASuccessfulVerify) {
  const Client client = Connect();
  const v1::Input voice = CrowdFor(client).Voice(1);
  ASSERT_THAT(client.Enroll(Enrolling("ann", voice)), Succeeds());
  const std::string before = StoreContents();
  EXPECT_THAT(client.Verify(Verifying("ann", voice)), Decides(v1::Verdict::ACCEPT));
  EXPECT_TRUE(StoreContents() == before);
}

}  // namespace
}  // namespace earmark
