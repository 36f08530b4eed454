#include "server/store/postgres.h"

#include <array>
#include <bit>
#include <cstring>
#include <map>

#include <libpq-fe.h>
#include <poll.h>

#include "core/base/digest.h"
#include "server/store/schema.h"

namespace earmark::server {
namespace {

constexpr Dialect kDialect{
    .blob_type = "BYTEA",
    .select_table_names = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"};

// The database ends a statement that takes too long, and the transaction of a server that has
// frozen. A database that stays silent for longer than that is taken to be gone.
constexpr const char* kSettings =
    "SET statement_timeout = '4s'; SET idle_in_transaction_session_timeout = '30s'; "
    "SET client_min_messages = error";
constexpr int kSilenceMs = 5'000;

// From the catalogue pg_type.
constexpr Oid kBytea = 17;
constexpr Oid kInt8 = 20;
constexpr Oid kInt4 = 23;
constexpr Oid kText = 25;
constexpr int kBinaryFormat = 1;

struct Free {
  void operator()(PGconn* handle) const { PQfinish(handle); }
  void operator()(PGresult* result) const { PQclear(result); }
  void operator()(PQconninfoOption* options) const { PQconninfoFree(options); }
};
using Result = std::unique_ptr<PGresult, Free>;

// Parameters in binary form, as the parallel arrays that libpq takes.
class Arguments {
 public:
  Arguments(Parameters parameters) : formats(parameters.size(), kBinaryFormat) {
    numbers_.reserve(parameters.size());  // `values` points into it.
    for (const auto& parameter : parameters) {
      std::visit([this](const auto& value) { Add(value); }, parameter);
    }
  }

  std::vector<Oid> types;
  std::vector<const char*> values;
  std::vector<int> lengths;
  std::vector<int> formats;

 private:
  void Add(std::int64_t number) {
    numbers_.push_back(std::byteswap(number));
    Add({reinterpret_cast<const char*>(&numbers_.back()), sizeof number}, kInt8);
  }
  void Add(Blob blob) { Add(blob.bytes, kBytea); }
  void Add(std::string_view bytes, Oid type = kText) {
    types.push_back(type);
    values.push_back(bytes.data());
    lengths.push_back(static_cast<int>(bytes.size()));
  }

  std::vector<std::int64_t> numbers_;
};

template <typename Integer>
Integer FromBigEndian(const char* bytes) {
  static_assert(std::endian::native == std::endian::little);
  Integer number = 0;
  std::memcpy(&number, bytes, sizeof number);
  return std::byteswap(number);
}

Cell ReadCell(const PGresult* result, int row, int column) {
  const char* const value = PQgetvalue(result, row, column);
  if (PQftype(result, column) == kInt8) return {.integer = FromBigEndian<std::int64_t>(value)};
  if (PQftype(result, column) == kInt4) return {.integer = FromBigEndian<std::int32_t>(value)};
  return {.bytes = {value, value + PQgetlength(result, row, column)}};
}

// The further lines of an error can quote a row.
absl::Status Failure(std::string_view message) {
  return Error(kStoreUnavailable, "the store failed: {}", message.substr(0, message.find('\n')));
}

class PostgresConnection final : public Connection {
 public:
  static absl::StatusOr<std::unique_ptr<Connection>> Open(const std::string& url) {
    // What the URL says takes the place of the defaults before it.
    const std::array<const char*, 6> names{"connect_timeout", "tcp_user_timeout",
                                           "fallback_application_name", "dbname",
                                           "client_encoding"};
    const std::array<const char*, 6> values{"2", "5000", "earmark", url.c_str(), "UTF8"};
    auto connection = std::make_unique<PostgresConnection>();
    connection->handle_.reset(PQconnectdbParams(names.data(), values.data(), /*expand_dbname=*/1));
    if (connection->IsLost()) return Failure(PQerrorMessage(connection->handle()));
    // Otherwise they would go to standard error, between the log's lines.
    PQsetNoticeProcessor(connection->handle(), [](void*, const char*) {}, nullptr);
    RETURN_IF_ERROR(connection->Execute(kSettings));
    return connection;
  }

  absl::StatusOr<Rows> Query(std::string_view sql, Parameters parameters) override {
    const Arguments arguments(parameters);
    ASSIGN_OR_RETURN(const char* const name, Prepared(sql, arguments.types));
    ASSIGN_OR_RETURN(const Result result,
                     Await(PQsendQueryPrepared(handle(), name, static_cast<int>(parameters.size()),
                                               arguments.values.data(), arguments.lengths.data(),
                                               arguments.formats.data(), kBinaryFormat)));
    Rows rows(PQntuples(result.get()));
    for (int row = 0; row < std::ssize(rows); ++row) {
      for (int column = 0; column < PQnfields(result.get()); ++column) {
        rows[row].push_back(ReadCell(result.get(), row, column));
      }
    }
    return rows;
  }

  absl::Status Execute(const std::string& sql) override {
    return Await(PQsendQuery(handle(), sql.c_str())).status();
  }

  // Under READ COMMITTED, what follows the lock sees all that its last holder wrote.
  absl::Status Begin(const Transaction& transaction) override {
    return Execute(
        std::format("BEGIN ISOLATION LEVEL READ COMMITTED; {}SELECT pg_advisory_xact_lock({})",
                    transaction.flush ? "" : "SET LOCAL synchronous_commit = off; ",
                    FromBigEndian<std::int64_t>(Digest(transaction.lock).data())));
  }

  // That is for the database's own vacuuming, and the recycling of its log.
  absl::Status Scrub() override { return absl::OkStatus(); }

  [[nodiscard]] bool IsLost() const override {
    return is_silent_ || PQstatus(handle()) != CONNECTION_OK;
  }

 private:
  [[nodiscard]] PGconn* handle() const { return handle_.get(); }

  absl::StatusOr<const char*> Prepared(std::string_view sql, const std::vector<Oid>& types) {
    if (const auto known = names_.find(sql); known != names_.end()) return known->second.c_str();
    const std::string name = std::format("s{}", names_.size());
    const std::string text(sql);
    RETURN_IF_ERROR(Await(PQsendPrepare(handle(), name.c_str(), text.c_str(),
                                        static_cast<int>(types.size()), types.data()))
                        .status());
    return names_.emplace(text, name).first->second.c_str();
  }

  // The last result of what was sent. libpq's blocking calls would wait for ever.
  absl::StatusOr<Result> Await(int sent) {
    if (sent == 0) return Failure(PQerrorMessage(handle()));
    Result last;
    while (true) {
      RETURN_IF_ERROR(AwaitInput());
      Result next(PQgetResult(handle()));
      if (!next) break;
      last = std::move(next);
    }
    const ExecStatusType status = PQresultStatus(last.get());
    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK) return last;
    return Failure(PQerrorMessage(handle()));
  }

  absl::Status AwaitInput() {
    while (PQisBusy(handle()) != 0) {
      pollfd socket{.fd = PQsocket(handle()), .events = POLLIN};
      is_silent_ = poll(&socket, 1, kSilenceMs) == 0;
      if (is_silent_) return Failure("the database does not answer");
      if (PQconsumeInput(handle()) == 0) return Failure(PQerrorMessage(handle()));
    }
    return absl::OkStatus();
  }

  std::unique_ptr<PGconn, Free> handle_;
  std::map<std::string, std::string, std::less<>> names_;  // Of the prepared statements.
  bool is_silent_ = false;
};

// libpq's own message would quote the URL, password and all.
absl::Status CheckUrl(const std::string& url) {
  const std::unique_ptr<PQconninfoOption, Free> parsed(PQconninfoParse(url.c_str(), nullptr));
  if (parsed && url.starts_with("postgres")) return absl::OkStatus();
  return Error(kInvalidOption,
               "the URL must be like postgresql://USER@HOST:PORT/DATABASE, with special "
               "characters percent-encoded");
}

}  // namespace

absl::StatusOr<std::unique_ptr<Database>> OpenPostgres(const std::string& url) {
  RETURN_IF_ERROR(CheckUrl(url));
  auto database =
      std::make_unique<Database>(kDialect, [=] { return PostgresConnection::Open(url); });
  RETURN_IF_ERROR(Migrate(*database, Migrations()));
  return database;
}

}  // namespace earmark::server
