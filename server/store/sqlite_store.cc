#include "server/store/sqlite_store.h"

#include <algorithm>
#include <cerrno>
#include <mutex>
#include <system_error>

#include <sys/stat.h>

#include "core/base/files.h"
#include "server/store/sqlite.h"

namespace earmark::server {
namespace {

namespace fs = std::filesystem;

constexpr Reason kForeignStore{absl::StatusCode::kFailedPrecondition, "FOREIGN_STORE"};

constexpr std::string_view kApplicationId = "1164014187";  // "Eark" as a big-endian integer.
constexpr std::string_view kSchemaVersion = "1";
constexpr std::string_view kSchema =
    "CREATE TABLE speakers (id TEXT PRIMARY KEY, voiceprint BLOB NOT NULL) STRICT; "
    "CREATE TABLE noise_models (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, "
    "file BLOB NOT NULL) STRICT";

// Without FULL, a loss of power can undo an acknowledged write. Without secure_delete, replaced
// voiceprints stay in free pages.
constexpr const char* kSettings =
    "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON";

class SqliteStore final : public Store {
 public:
  explicit SqliteStore(Sqlite database) : database_(std::move(database)) {}

  absl::StatusOr<v1::Voiceprint> Get(std::string_view speaker_id) override {
    const std::scoped_lock lock(mutex_);
    ASSIGN_OR_RETURN(std::optional<v1::Voiceprint> voiceprint, Find(speaker_id));
    if (!voiceprint) return Error(kSpeakerNotFound, "no speaker {:?} is enrolled", speaker_id);
    return *std::move(voiceprint);
  }

  absl::Status Update(std::string_view speaker_id, const Change& change) override {
    const std::scoped_lock lock(mutex_);
    return database_.InTransaction([&] -> absl::Status {
      ASSIGN_OR_RETURN(std::optional<v1::Voiceprint> stored, Find(speaker_id));
      v1::Voiceprint voiceprint = std::move(stored).value_or(v1::Voiceprint());
      RETURN_IF_ERROR(change(voiceprint));
      return database_
          .Query(
              "INSERT INTO speakers (id, voiceprint) VALUES (CAST(? AS TEXT), ?) "
              "ON CONFLICT (id) DO UPDATE SET voiceprint = excluded.voiceprint",
              {speaker_id, voiceprint.SerializeAsString()})
          .status();
    });
  }

  absl::StatusOr<std::vector<StoredNoise>> ListNoise() override {
    const std::scoped_lock lock(mutex_);
    return NoiseListing();
  }

  absl::StatusOr<std::optional<std::string>> GetNoise(std::int64_t id) override {
    const std::scoped_lock lock(mutex_);
    return database_.Query("SELECT file FROM noise_models WHERE id = CAST(? AS INTEGER)",
                           {std::to_string(id)});
  }

  absl::Status AddNoise(std::string_view name, std::string_view file,
                        const RoomCheck& has_room) override {
    const std::scoped_lock lock(mutex_);
    return database_.InTransaction([&] -> absl::Status {
      ASSIGN_OR_RETURN(const std::vector<StoredNoise> present, NoiseListing());
      if (std::ranges::contains(present, name, &StoredNoise::name)) {
        return Error(kNoiseModelExists, "there is already a noise model named {:?}", name);
      }
      RETURN_IF_ERROR(has_room(present));
      return database_
          .Query("INSERT INTO noise_models (name, file) VALUES (CAST(? AS TEXT), ?)", {name, file})
          .status();
    });
  }

  absl::StatusOr<bool> DeleteNoise(std::string_view name) override {
    const std::scoped_lock lock(mutex_);
    ASSIGN_OR_RETURN(
        const std::optional<std::string> deleted,
        database_.Query("DELETE FROM noise_models WHERE name = CAST(? AS TEXT) RETURNING id",
                        {name}));
    return deleted.has_value();
  }

 private:
  // SQLite knows a blob's length without reading it.
  absl::StatusOr<std::vector<StoredNoise>> NoiseListing() {
    ASSIGN_OR_RETURN(const std::vector<Sqlite::Row> rows,
                     database_.Rows("SELECT id, name, length(file) FROM noise_models ORDER BY id"));
    std::vector<StoredNoise> listing;
    listing.reserve(rows.size());
    for (const Sqlite::Row& row : rows) {
      listing.emplace_back(std::stoll(row[0]), row[1], std::stoll(row[2]));
    }
    return listing;
  }

  absl::StatusOr<std::optional<v1::Voiceprint>> Find(std::string_view speaker_id) {
    ASSIGN_OR_RETURN(const std::optional<std::string> bytes,
                     database_.Query("SELECT voiceprint FROM speakers WHERE id = CAST(? AS TEXT)",
                                     {speaker_id}));
    if (!bytes) return std::nullopt;
    v1::Voiceprint voiceprint;
    if (!voiceprint.ParseFromString(*bytes)) {
      return Error(kStoreDamaged, "the stored voiceprint of {:?} is damaged", speaker_id);
    }
    return voiceprint;
  }

  std::mutex mutex_;
  Sqlite database_;
};

// The file is private from its first moment. SQLite gives its journals the same permissions.
absl::Status CreateIfMissing(const fs::path& path) {
  std::error_code cause;
  if (path.has_parent_path()) fs::create_directories(path.parent_path(), cause);
  if (!cause && mknod(path.c_str(), S_IFREG | S_IRUSR | S_IWUSR, 0) != 0 && errno != EEXIST) {
    cause.assign(errno, std::generic_category());
  }
  return cause ? Error(kFileError, "cannot create it: {}", cause.message()) : absl::OkStatus();
}

// For a store that was copied or restored with wider permissions.
absl::Status KeepPrivate(const fs::path& path) {
  for (const char* suffix : {"", "-wal", "-shm"}) {
    std::error_code cause;
    fs::permissions(path.string() + suffix, fs::perms::owner_read | fs::perms::owner_write, cause);
    if (cause && cause != std::errc::no_such_file_or_directory) {
      return Error(kFileError, "cannot make it private: {}", cause.message());
    }
  }
  return absl::OkStatus();
}

absl::Status CreateOrCheckSchema(Sqlite& database) {
  ASSIGN_OR_RETURN(const auto any_table, database.Query("SELECT name FROM sqlite_schema"));
  ASSIGN_OR_RETURN(const auto application_id, database.Query("PRAGMA application_id"));
  ASSIGN_OR_RETURN(const auto version, database.Query("PRAGMA user_version"));
  if (!any_table && application_id == "0") {
    return database.Execute(std::format("{}; PRAGMA application_id = {}; PRAGMA user_version = {}",
                                        kSchema, kApplicationId, kSchemaVersion));
  }
  if (application_id != kApplicationId) {
    return Error(kForeignStore, "it is another program's database");
  }
  if (version != kSchemaVersion) {
    return Error(kForeignStore, "its schema has version {}, and this Earmark reads version {}",
                 version.value_or("?"), kSchemaVersion);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<Store>> Open(const fs::path& path) {
  RETURN_IF_ERROR(CreateIfMissing(path));
  ASSIGN_OR_RETURN(Sqlite database, Sqlite::Open(path));
  RETURN_IF_ERROR(database.InTransaction([&] { return CreateOrCheckSchema(database); }));
  RETURN_IF_ERROR(KeepPrivate(path));
  RETURN_IF_ERROR(database.Execute(kSettings));
  return std::make_unique<SqliteStore>(std::move(database));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> OpenSqliteStore(const fs::path& path) {
  return InContext(std::format("store {}", path.string()), Open(path));
}

}  // namespace earmark::server
