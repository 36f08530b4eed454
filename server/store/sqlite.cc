#include "server/store/sqlite.h"

#include <algorithm>
#include <cerrno>
#include <map>
#include <system_error>

#include <absl/cleanup/cleanup.h>
#include <sqlite3.h>
#include <sys/stat.h>

#include "core/base/files.h"
#include "server/base/log.h"
#include "server/store/schema.h"

namespace earmark::server {
namespace {

namespace fs = std::filesystem;

// secure_delete zeroes a deleted row, but not the copies that moving it between the tree's pages
// left behind. Only a row's first page ever moves, so a page of padding keeps what follows out of
// those copies. Small pages make that cheap.
constexpr const char* kSettings =
    "PRAGMA page_size = 1024; PRAGMA secure_delete = ON; PRAGMA wal_autocheckpoint = 4096";
constexpr Dialect kDialect{.blob_type = "BLOB",
                           .padding_column = "padding BLOB NOT NULL DEFAULT (zeroblob(1024)),",
                           .select_table_names = "SELECT name FROM sqlite_schema",
                           .has_one_writer = true};

// How long to wait for another process, such as a second server or a backup.
constexpr int kBusyTimeoutMs = 5'000;

struct Release {
  void operator()(sqlite3* handle) const { sqlite3_close(handle); }
  void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
};

struct Binder {
  sqlite3_stmt* statement;
  int index;

  int operator()(std::int64_t number) const { return sqlite3_bind_int64(statement, index, number); }
  int operator()(std::string_view text) const {
    return sqlite3_bind_text64(statement, index, text.data(), text.size(), SQLITE_STATIC,
                               SQLITE_UTF8);
  }
  int operator()(Blob blob) const {
    return sqlite3_bind_blob64(statement, index, blob.bytes.data(), blob.bytes.size(),
                               SQLITE_STATIC);
  }
};

Cell ReadCell(sqlite3_stmt* statement, int column) {
  if (sqlite3_column_type(statement, column) == SQLITE_INTEGER) {
    return {.integer = sqlite3_column_int64(statement, column)};
  }
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, column));
  return {.bytes = {bytes, bytes + sqlite3_column_bytes(statement, column)}};
}

class SqliteConnection final : public Connection {
 public:
  static absl::StatusOr<std::unique_ptr<Connection>> Open(const fs::path& path) {
    auto connection = std::make_unique<SqliteConnection>();
    const int opened = sqlite3_open_v2(path.c_str(), std::out_ptr(connection->handle_),
                                       SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
    RETURN_IF_ERROR(connection->Check(opened));
    sqlite3_busy_timeout(connection->handle_.get(), kBusyTimeoutMs);
    RETURN_IF_ERROR(connection->Execute(kSettings));
    return connection;
  }

  absl::StatusOr<Rows> Query(std::string_view sql, Parameters parameters) override {
    ASSIGN_OR_RETURN(sqlite3_stmt* const statement, Prepared(sql));
    const absl::Cleanup reset = [&] { sqlite3_reset(statement); };
    for (int index = 1; const auto& parameter : parameters) {
      RETURN_IF_ERROR(Check(std::visit(Binder{statement, index++}, parameter)));
    }
    Rows rows;
    int stepped = SQLITE_OK;
    while ((stepped = sqlite3_step(statement)) == SQLITE_ROW) {
      Row& row = rows.emplace_back();
      for (int column = 0; column < sqlite3_column_count(statement); ++column) {
        row.push_back(ReadCell(statement, column));
      }
    }
    RETURN_IF_ERROR(Check(stepped));
    return rows;
  }

  absl::Status Execute(const std::string& sql) override {
    return Check(sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr));
  }

  // The one lock that SQLite has serves for all.
  absl::Status Begin(const Transaction& transaction) override {
    RETURN_IF_ERROR(
        Execute(transaction.flush ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL"));
    return Query("BEGIN IMMEDIATE", {}).status();
  }

  // The write-ahead log holds earlier states of each page.
  absl::Status Scrub() override {
    return Check(sqlite3_wal_checkpoint_v2(handle_.get(), nullptr, SQLITE_CHECKPOINT_TRUNCATE,
                                           nullptr, nullptr));
  }

  [[nodiscard]] bool IsLost() const override { return false; }

 private:
  absl::StatusOr<sqlite3_stmt*> Prepared(std::string_view sql) {
    if (const auto known = statements_.find(sql); known != statements_.end()) {
      return known->second.get();
    }
    std::string numbered(sql);
    std::ranges::replace(numbered, '$', '?');  // To SQLite, $2 is a name and ?2 a number.
    std::unique_ptr<sqlite3_stmt, Release> statement;
    const int prepared =
        sqlite3_prepare_v2(handle_.get(), numbered.c_str(), -1, std::out_ptr(statement), nullptr);
    RETURN_IF_ERROR(Check(prepared));
    return statements_.emplace(sql, std::move(statement)).first->second.get();
  }

  [[nodiscard]] absl::Status Check(int result_code) const {
    if (result_code == SQLITE_OK || result_code == SQLITE_DONE) return absl::OkStatus();
    const bool damaged = result_code == SQLITE_CORRUPT || result_code == SQLITE_NOTADB;
    return Error(damaged ? kStoreDamaged : kStoreUnavailable, "the store failed: {}",
                 sqlite3_errmsg(handle_.get()));
  }

  std::unique_ptr<sqlite3, Release> handle_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, Release>, std::less<>> statements_;
};

// The file is private from its first moment. SQLite gives its journals the same permissions.
absl::Status CreateIfMissing(const fs::path& path) {
  std::error_code cause;
  fs::create_directories(path.parent_path(), cause);
  if (!cause && mknod(path.c_str(), S_IFREG | S_IRUSR | S_IWUSR, 0) == 0) {
    Log(LogLevel::kInfo, "there was no store, so an empty one was made",
        {{"store", path.string()}});
  } else if (!cause && errno != EEXIST) {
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

}  // namespace

absl::StatusOr<std::unique_ptr<Database>> OpenSqlite(const fs::path& path) {
  // An absolute path is never mistaken for ":memory:" or a URI.
  const fs::path file = fs::current_path() / path;
  RETURN_IF_ERROR(CreateIfMissing(file));
  auto database =
      std::make_unique<Database>(kDialect, [=] { return SqliteConnection::Open(file); });
  RETURN_IF_ERROR(Migrate(*database, Migrations()));
  RETURN_IF_ERROR(KeepPrivate(file));
  RETURN_IF_ERROR(database->Read("PRAGMA journal_mode = WAL").status());
  // A crash may have come between a deletion and its scrubbing. A full disk must not stop a start.
  database->Scrub().IgnoreError();
  return database;
}

}  // namespace earmark::server
