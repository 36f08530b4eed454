#include <array>
#include <format>
#include <ranges>
#include <thread>

#include "core/base/files.h"
#include "core/base/random.h"
#include "server/store/noise_table.h"
#include "server/store/open.h"
#include "server/store/schema.h"
#include "server/store/speaker_table.h"
#include "tests/end_to_end/postgres.h"
#include "tests/support/status_matchers.h"

namespace earmark::server {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

// The vector's `model` is the simplest place for bytes that can be searched for.
absl::Status AddRecording(SpeakerEditor& editor, std::string_view id, const std::string& text) {
  ASSIGN_OR_RETURN(StoredSpeaker speaker, editor.Load(id));
  speaker.voiceprint.add_recordings()->add_vectors()->set_model(text);
  return editor.Save(speaker);
}

std::vector<std::string> IdsOf(const absl::StatusOr<SpeakerPage>& page) {
  return {std::from_range, page.value().speakers | std::views::transform(&StoredSpeaker::id)};
}

absl::Status AnyRoom(std::span<const StoredNoise> /*present*/) { return absl::OkStatus(); }

class StoreFixture : public testing::Test {
 protected:
  void Reopen() {
    store.reset();
    store = OpenStore(location).value();
  }

  SpeakerTable Speakers(std::string_view tenant = "ours") const {
    return SpeakerTable({*store, tenant});
  }
  NoiseTable Noises(std::string_view tenant = "ours") const { return NoiseTable({*store, tenant}); }

  static absl::Status Add(const SpeakerTable& table, std::string_view id,
                          const std::string& text = "") {
    return table.Edit([&](SpeakerEditor& editor) { return AddRecording(editor, id, text); });
  }
  int CountRecordings(std::string_view id) const {
    return Speakers().Get(id).value().voiceprint.recordings_size();
  }

  // As another program might.
  void Tamper(const std::string& sql) const {
    ASSERT_OK(store->Write({.lock = "test"}, [&](Connection& each) { return each.Execute(sql); }));
  }

  const TemporaryFolder folder;
  std::optional<PrivatePostgres> postgres;
  std::string location = folder.path() / "new folder/speakers.db";
  std::unique_ptr<Database> store;
};

class Store : public StoreFixture, public testing::WithParamInterface<StoreKind> {
 protected:
  void SetUp() override {
    if (GetParam() == StoreKind::kPostgres) location = postgres.emplace().url();
    Reopen();
  }
};

INSTANTIATE_TEST_SUITE_P(, Store, testing::Values(StoreKind::kSqlite, StoreKind::kPostgres));

TEST_P(Store, KeepsIdsAsExactTextAcrossARestart) {
  const std::array ids{"alice", "Alice", "alice ", "%", "7", "07", "x'; DROP TABLE speakers",
                       "Zoë",   "$1",    "\\x00"};
  for (const char* id : ids) ASSERT_OK(Add(Speakers(), id));
  ASSERT_OK(Add(Speakers("theirs"), "bob"));
  Reopen();
  for (const char* id : ids) EXPECT_EQ(CountRecordings(id), 1) << id;
  EXPECT_THAT(IdsOf(Speakers().CreatedAfter(0, 100)), testing::ElementsAreArray(ids));
  EXPECT_THAT(Speakers().Get("bob"), FailsWith(kSpeakerNotFound, "bob"));
}

TEST_P(Store, IsUnchangedByAChangeThatFails) {
  ASSERT_OK(Add(Speakers(), "alice"));
  const absl::Status outcome = Speakers().Edit([](SpeakerEditor& editor) {
    for (const char* id : {"alice", "bob"}) EXPECT_OK(AddRecording(editor, id, ""));
    return Error(kInvalidOption, "no");
  });
  EXPECT_THAT(outcome, HasReason(kInvalidOption));
  EXPECT_EQ(CountRecordings("alice"), 1);
  EXPECT_THAT(Speakers().Get("bob"), HasReason(kSpeakerNotFound));
}

TEST_P(Store, LosesNoUpdateAmongThreadsAndServers) {
  ASSERT_OK(Add(Speakers(), "alice"));
  const StoredSpeaker alice = Speakers().Get("alice").value();
  const std::unique_ptr<Database> other = OpenStore(location).value();
  const auto write = [&](Database* target) {
    const SpeakerTable table({*target, "ours"});
    for (int i = 0; i < 10; ++i) {
      EXPECT_OK(Add(table, "alice"));
      EXPECT_OK(table.ChangeAttempts(alice, [](Time time) { return time + Time::duration(1); }));
    }
  };
  {
    const std::array writers{std::jthread(write, store.get()), std::jthread(write, store.get()),
                             std::jthread(write, other.get())};
  }
  EXPECT_EQ(CountRecordings("alice"), 31);
  EXPECT_EQ(Speakers().Get("alice").value().forgiven, Time(Time::duration(30)));
}

TEST_P(Store, TellsWhatHasChangedSinceARevision) {
  for (const char* id : {"a", "b", "c"}) ASSERT_OK(Add(Speakers(), id));
  const std::int64_t revision = Tenant{*store, "ours"}.Revision().value();
  const StoredSpeaker b = Speakers().Get("b").value();
  ASSERT_OK(Speakers().Erase("b"));
  for (const char* id : {"b", "a"}) ASSERT_OK(Add(Speakers(), id));

  EXPECT_THAT(IdsOf(Speakers().ChangedAfter(revision, 10)), ElementsAre("b", "a"));
  EXPECT_THAT(Speakers().DeletedAfter(revision).value(), ElementsAre(b.serial));
  EXPECT_THAT(IdsOf(Speakers().CreatedAfter(0, 10)), ElementsAre("a", "c", "b"));
  EXPECT_THAT(Speakers().ChangeAttempts(b, std::identity()), HasReason(kSpeakerNotFound));
}

TEST_P(Store, EndsAPageOfLargeSpeakersEarly) {
  for (const char* id : {"a", "b", "c"})
    ASSERT_OK(Add(Speakers(), id, std::string(1'500'000, 'x')));
  const absl::StatusOr<SpeakerPage> first = Speakers().CreatedAfter(0, 10);
  EXPECT_THAT(IdsOf(first), ElementsAre("a", "b"));
  EXPECT_FALSE(first->is_last);
  EXPECT_TRUE(Speakers().CreatedAfter(first->end, 1).value().is_last);
}

TEST_P(Store, ListsANoiseModelThatWasReplacedAsAnother) {
  ASSERT_OK(Noises().Add("hum", "old", AnyRoom));
  const StoredNoise first = Noises().List().value().at(0);
  EXPECT_EQ(first.size_bytes, 3);
  EXPECT_THAT(Noises().Add("hum", "new", AnyRoom), HasReason(kNoiseModelExists));
  EXPECT_EQ(Noises().File(first.serial).value(), "old");
  EXPECT_EQ(Noises("theirs").File(first.serial).value(), std::nullopt);

  EXPECT_TRUE(Noises().Delete("hum").value());
  EXPECT_FALSE(Noises().Delete("hum").value());
  ASSERT_OK(Noises().Add("hum", "new", AnyRoom));
  const StoredNoise second = Noises().List().value().at(0);
  EXPECT_NE(second, first);
  EXPECT_EQ(Noises().File(second.serial).value(), "new");
  EXPECT_EQ(Noises().File(first.serial).value(), std::nullopt);
}

TEST_P(Store, GivesTheLastPlaceForANoiseModelToOneWriter) {
  const auto add = [&](const char* name) {
    const auto one_only = [](std::span<const StoredNoise> present) {
      return present.empty() ? absl::OkStatus() : Error(kInvalidOption, "full");
    };
    NoiseTable({*OpenStore(location).value(), "ours"}).Add(name, "file", one_only).IgnoreError();
  };
  {
    const std::array writers{std::jthread(add, "a"), std::jthread(add, "b"),
                             std::jthread(add, "c")};
  }
  EXPECT_EQ(Noises().List().value().size(), 1);
}

TEST_P(Store, MigratesWhollyOrNotAtAllAndNeverBack) {
  ASSERT_OK(Add(Speakers(), "alice"));
  std::vector<std::string_view> later(std::from_range, Migrations());
  later.append_range(std::array{"ALTER TABLE speakers ADD COLUMN note {blob}", "NONSENSE"});
  EXPECT_THAT(Migrate(*store, later), HasReason(kStoreUnavailable));
  EXPECT_OK(OpenStore(location));

  later.pop_back();
  ASSERT_OK(Migrate(*store, later));
  ASSERT_OK(Migrate(*store, later));
  EXPECT_EQ(store->Read("SELECT note FROM speakers").value().size(), 1);
  EXPECT_THAT(OpenStore(location), FailsWith(kForeignStore, "schema has version"));
  Tamper("DROP TABLE earmark_schema");
  EXPECT_THAT(OpenStore(location), FailsWith(kForeignStore, "another program"));
}

TEST_P(Store, ReportsADamagedVoiceprintAndDoesNotOverwriteIt) {
  ASSERT_OK(Add(Speakers(), "alice"));
  Tamper("UPDATE speakers SET voiceprint = 'zzz'");
  EXPECT_THAT(Add(Speakers(), "alice"), HasReason(kStoreDamaged));
  EXPECT_THAT(Speakers().Get("alice"), FailsWith(kStoreDamaged, "alice"));
  EXPECT_OK(Speakers().Erase("alice"));
}

class SqliteStore : public StoreFixture {
 protected:
  void SetUp() override { Reopen(); }

  fs::directory_iterator Files() const {
    return fs::directory_iterator(fs::path(location).parent_path());
  }
};

// So many, growing in random order, that rows move between pages, which leaves copies behind.
TEST_F(SqliteStore, KeepsNoTraceOfADeletedSpeaker) {
  constexpr int kSpeakers = 400;
  Random random(1);
  const auto id_of = [](std::size_t number) { return std::format("<id {}>", number); };
  const auto voice_of = [](std::size_t number) { return std::format("<voice {}>", number); };
  for (int round = 0; round < 4; ++round) {
    ASSERT_OK(Speakers().Edit([&](SpeakerEditor& editor) {
      for (std::size_t i = 0; i < kSpeakers; ++i) {
        const std::size_t number = round == 0 ? i : random.Below(kSpeakers);
        const std::string filler(random.Below(1'500), '.');
        EXPECT_OK(
            AddRecording(editor, id_of(number), voice_of(number) + filler + voice_of(number)));
      }
      return absl::OkStatus();
    }));
  }
  for (int i = 0; i < kSpeakers; ++i) {
    if (i % 4 == 0) continue;
    ASSERT_OK(Speakers().Erase(id_of(i)));
  }
  std::string everything;
  for (const fs::directory_entry& file : Files()) everything += ReadFile(file).value();
  int found = 0;
  for (int i = 0; i < kSpeakers; ++i) {
    const bool is_there = everything.contains(id_of(i)) || everything.contains(voice_of(i));
    EXPECT_TRUE(i % 4 == 0 || !is_there) << i;
    found += is_there ? 1 : 0;
  }
  EXPECT_EQ(found, kSpeakers / 4);
}

TEST_F(SqliteStore, IsPrivateEvenIfRestoredWithWiderPermissions) {
  const auto expect_private = [&] {
    ASSERT_OK(Add(Speakers(), "alice"));
    for (const fs::directory_entry& file : Files()) {
      EXPECT_EQ(file.status().permissions(), fs::perms::owner_read | fs::perms::owner_write)
          << file;
    }
  };
  expect_private();
  fs::permissions(location, fs::perms::all);
  Reopen();
  expect_private();
}

TEST_F(SqliteStore, LeavesOtherFilesUntouched) {
  Tamper("DROP TABLE earmark_schema");
  store.reset();
  const std::string notes = folder.Write("notes.txt", std::string(2'000, 'x'));
  for (const auto& [file, cause] :
       {std::pair{location, "another program"}, {notes, "not a database"}}) {
    const std::string before = ReadFile(file).value();
    EXPECT_THAT(OpenStore(file), MessageContains(cause));
    EXPECT_TRUE(ReadFile(file).value() == before);
  }
}

TEST(PostgresUrl, IsNeverQuoted) {
  const TemporaryFolder empty;
  for (const char* start :
       {"postgresql://u:secret%zz", "mysql://u:secret", "postgresql://u:secret"}) {
    const absl::Status refusal =
        OpenStore(std::format("{}@/d?host={}", start, empty.path().string())).status();
    EXPECT_FALSE(refusal.ok());
    EXPECT_FALSE(MessageOf(refusal).contains("secret")) << refusal;
  }
}

}  // namespace
}  // namespace earmark::server
