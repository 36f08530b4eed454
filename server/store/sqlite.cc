#include "server/store/sqlite.h"

#include <sqlite3.h>

#include "server/store/store.h"

namespace earmark::server {
namespace {

// How long to wait for another process that is writing, such as a backup.
constexpr int kBusyTimeoutMs = 5'000;

using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

}  // namespace

void Sqlite::Closer::operator()(sqlite3* connection) const { sqlite3_close(connection); }

absl::StatusOr<Sqlite> Sqlite::Open(const std::filesystem::path& path) {
  // An absolute path is never mistaken for ":memory:" or a URI.
  const std::filesystem::path file = std::filesystem::absolute(path);
  Sqlite database;
  const int opened = sqlite3_open_v2(file.c_str(), std::out_ptr(database.connection_),
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  RETURN_IF_ERROR(database.Check(opened));
  sqlite3_busy_timeout(database.connection_.get(), kBusyTimeoutMs);
  return database;
}

absl::StatusOr<std::vector<Sqlite::Row>> Sqlite::Rows(
    std::string_view sql, std::initializer_list<std::string_view> blobs) {
  Statement statement(nullptr, sqlite3_finalize);
  RETURN_IF_ERROR(
      Check(sqlite3_prepare_v2(connection_.get(), sql.data(), static_cast<int>(sql.size()),
                               std::out_ptr(statement), nullptr)));
  for (int index = 1; const std::string_view blob : blobs) {
    RETURN_IF_ERROR(Check(
        sqlite3_bind_blob64(statement.get(), index++, blob.data(), blob.size(), SQLITE_STATIC)));
  }
  std::vector<Row> rows;
  int stepped = SQLITE_OK;
  while ((stepped = sqlite3_step(statement.get())) == SQLITE_ROW) {
    Row& row = rows.emplace_back();
    for (int column = 0; column < sqlite3_column_count(statement.get()); ++column) {
      const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement.get(), column));
      row.emplace_back(bytes, bytes + sqlite3_column_bytes(statement.get(), column));
    }
  }
  RETURN_IF_ERROR(Check(stepped));
  return rows;
}

absl::StatusOr<std::optional<std::string>> Sqlite::Query(
    std::string_view sql, std::initializer_list<std::string_view> blobs) {
  ASSIGN_OR_RETURN(std::vector<Row> rows, Rows(sql, blobs));
  if (rows.empty()) return std::nullopt;
  return std::move(rows.front().front());
}

absl::Status Sqlite::Execute(const std::string& sql) {
  return Check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

absl::Status Sqlite::InTransaction(const std::function<absl::Status()>& work) {
  RETURN_IF_ERROR(Execute("BEGIN IMMEDIATE"));
  absl::Status outcome = work();
  if (outcome.ok()) outcome = Execute("COMMIT");
  // Some failures roll back by themselves, and this then fails harmlessly.
  if (!outcome.ok()) Execute("ROLLBACK").IgnoreError();
  return outcome;
}

absl::Status Sqlite::Check(int result_code) const {
  if (result_code == SQLITE_OK || result_code == SQLITE_DONE) return absl::OkStatus();
  const bool damaged = result_code == SQLITE_CORRUPT || result_code == SQLITE_NOTADB;
  return Error(damaged ? kStoreDamaged : kStoreUnavailable, "the store failed: {}",
               sqlite3_errmsg(connection_.get()));
}

}  // namespace earmark::server
