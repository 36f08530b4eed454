#include "server/store/sqlite_store.h"

#include <array>
#include <thread>

#include "core/base/files.h"
#include "server/store/sqlite.h"
#include "tests/support/folders.h"
#include "tests/support/status_matchers.h"

namespace earmark::server {
namespace {

namespace fs = std::filesystem;

absl::Status AddRecording(v1::Voiceprint& voiceprint) {
  voiceprint.add_recordings()->add_vectors()->add_values(0.5F);
  return absl::OkStatus();
}

class SqliteStoreTest : public testing::Test {
 protected:
  int CountRecordings(std::string_view id) { return store->Get(id).value().recordings_size(); }

  // Closes the store, and changes its file as another program might.
  void Tamper(const std::string& sql) {
    store.reset();
    ASSERT_OK(Sqlite::Open(path).value().Execute(sql));
  }

  const TemporaryFolder folder;
  const fs::path path = folder.path() / "new folder/speakers.db";
  std::unique_ptr<Store> store = OpenSqliteStore(path).value();
};

TEST_F(SqliteStoreTest, KeepsWhatWasWrittenAcrossARestart) {
  ASSERT_OK(store->Update("alice", AddRecording));
  ASSERT_OK(store->Update("alice", AddRecording));
  store.reset();
  ASSERT_OK_AND_ASSIGN(store, OpenSqliteStore(path));
  EXPECT_EQ(CountRecordings("alice"), 2);
  EXPECT_THAT(store->Get("bob"), FailsWith(kSpeakerNotFound, "bob"));
}

TEST_F(SqliteStoreTest, TreatsIdsAsExactText) {
  const std::array ids{"alice", "Alice", "alice ", "%", "7", "07", "x'; DROP TABLE speakers",
                       "Zoë"};
  for (const char* id : ids) ASSERT_OK(store->Update(id, AddRecording));
  for (const char* id : ids) EXPECT_EQ(CountRecordings(id), 1) << id;
}

TEST_F(SqliteStoreTest, IsUnchangedByAChangeThatFails) {
  const auto add_then_fail = [](v1::Voiceprint& voiceprint) {
    voiceprint.add_recordings();
    return Error(kInvalidOption, "no");
  };
  ASSERT_OK(store->Update("alice", AddRecording));
  EXPECT_THAT(store->Update("alice", add_then_fail), HasReason(kInvalidOption));
  EXPECT_THAT(store->Update("bob", add_then_fail), HasReason(kInvalidOption));
  EXPECT_EQ(CountRecordings("alice"), 1);
  EXPECT_THAT(store->Get("bob"), HasReason(kSpeakerNotFound));
}

TEST_F(SqliteStoreTest, LosesNoUpdateAmongThreadsAndConnections) {
  const std::unique_ptr<Store> other = OpenSqliteStore(path).value();
  const auto write = [](Store* target) {
    for (int i = 0; i < 10; ++i) EXPECT_OK(target->Update("alice", AddRecording));
  };
  {
    const std::array writers{std::jthread(write, store.get()), std::jthread(write, store.get()),
                             std::jthread(write, other.get())};
  }
  EXPECT_EQ(CountRecordings("alice"), 30);
}

TEST_F(SqliteStoreTest, LeavesNoTraceOfAReplacedVoiceprint) {
  ASSERT_OK(store->Update("alice", [](v1::Voiceprint& voiceprint) {
    for (int i = 0; i < 2'000; ++i) voiceprint.add_recordings()->add_vectors()->set_model("secret");
    return absl::OkStatus();
  }));
  ASSERT_OK(store->Update("alice", [](v1::Voiceprint& voiceprint) {
    voiceprint.Clear();
    return AddRecording(voiceprint);
  }));
  store.reset();
  EXPECT_FALSE(ReadFile(path).value().contains("secret"));
}

TEST_F(SqliteStoreTest, IsPrivateEvenIfRestoredWithWiderPermissions) {
  const auto expect_private = [&] {
    ASSERT_OK(store->Update("alice", AddRecording));
    for (const fs::directory_entry& file : fs::directory_iterator(path.parent_path())) {
      EXPECT_EQ(file.status().permissions(), fs::perms::owner_read | fs::perms::owner_write)
          << file;
    }
  };
  expect_private();
  store.reset();
  fs::permissions(path, fs::perms::all);
  ASSERT_OK_AND_ASSIGN(store, OpenSqliteStore(path));
  expect_private();
}

absl::Status AnyRoom(std::span<const StoredNoise> /*present*/) { return absl::OkStatus(); }

TEST_F(SqliteStoreTest, ListsANoiseModelThatWasReplacedAsAnother) {
  ASSERT_OK(store->AddNoise("hum", "old", AnyRoom));
  const StoredNoise first = store->ListNoise().value().at(0);
  EXPECT_EQ(first.size_bytes, 3);
  EXPECT_THAT(store->AddNoise("hum", "new", AnyRoom), HasReason(kNoiseModelExists));
  EXPECT_EQ(store->GetNoise(first.id).value(), "old");

  EXPECT_TRUE(store->DeleteNoise("hum").value());
  EXPECT_FALSE(store->DeleteNoise("hum").value());
  ASSERT_OK(store->AddNoise("hum", "new", AnyRoom));
  const StoredNoise second = store->ListNoise().value().at(0);
  EXPECT_NE(second, first);
  EXPECT_EQ(store->GetNoise(second.id).value(), "new");
  EXPECT_EQ(store->GetNoise(first.id).value(), std::nullopt);
}

TEST_F(SqliteStoreTest, GivesTheLastPlaceForANoiseModelToOneWriter) {
  const auto add = [&](const char* name) {
    OpenSqliteStore(path)
        .value()
        ->AddNoise(name, "file",
                   [](std::span<const StoredNoise> present) {
                     return present.empty() ? absl::OkStatus() : Error(kInvalidOption, "full");
                   })
        .IgnoreError();
  };
  {
    const std::array writers{std::jthread(add, "a"), std::jthread(add, "b"),
                             std::jthread(add, "c")};
  }
  EXPECT_EQ(store->ListNoise().value().size(), 1);
}

TEST_F(SqliteStoreTest, RefusesALaterSchema) {
  Tamper("PRAGMA user_version = 2");
  EXPECT_THAT(OpenSqliteStore(path), MessageContains("schema has version 2"));
}

TEST_F(SqliteStoreTest, ReportsADamagedVoiceprintAndDoesNotOverwriteIt) {
  Tamper("INSERT INTO speakers VALUES ('alice', x'ffff')");
  ASSERT_OK_AND_ASSIGN(store, OpenSqliteStore(path));
  EXPECT_THAT(store->Update("alice", AddRecording), HasReason(kStoreDamaged));
  EXPECT_THAT(store->Get("alice"), FailsWith(kStoreDamaged, "alice"));
}

TEST_F(SqliteStoreTest, LeavesOtherFilesUntouched) {
  Tamper("PRAGMA application_id = 0");
  const fs::path notes = folder.Write("notes.txt", std::string(2'000, 'x'));
  for (const auto& [file, cause] :
       {std::pair{path, "another program"}, {notes, "not a database"}}) {
    const std::string before = ReadFile(file).value();
    EXPECT_THAT(OpenSqliteStore(file), MessageContains(cause));
    EXPECT_EQ(ReadFile(file).value(), before);
  }
}

}  // namespace
}  // namespace earmark::server
