// All that the store asks of a database. Its SQL is what SQLite and PostgreSQL have in common.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/base/status.h"

namespace earmark::server {

inline constexpr Reason kStoreUnavailable{absl::StatusCode::kUnavailable, "STORE_UNAVAILABLE"};
inline constexpr Reason kStoreDamaged{absl::StatusCode::kDataLoss, "STORE_DAMAGED"};

struct Blob {
  std::string_view bytes;
};

// For $1, $2 and so on.
using Parameters = std::initializer_list<std::variant<std::int64_t, std::string_view, Blob>>;

// The column's type says which of the two is set.
struct Cell {
  std::int64_t integer = 0;
  std::string bytes;
};
using Row = std::vector<Cell>;
using Rows = std::vector<Row>;

struct Transaction {
  // Transactions that name the same lock run one after the other, on all servers.
  std::string_view lock;
  // Whether the commit waits for the disk. Without, it outlives a crash of the server, but maybe
  // not a loss of power.
  bool flush = true;
};

// The little that differs between the databases.
struct Dialect {
  std::string_view blob_type;
  // Stands before the columns that a deletion must erase.
  std::string_view padding_column;
  std::string_view select_table_names;
  bool has_one_writer = false;
};

// Not thread-safe.
class Connection {
 public:
  virtual ~Connection() = default;

  // Runs one statement, and keeps it prepared.
  virtual absl::StatusOr<Rows> Query(std::string_view sql, Parameters parameters) = 0;
  // Runs any number of statements without parameters.
  virtual absl::Status Execute(const std::string& sql) = 0;
  virtual absl::Status Begin(const Transaction& transaction) = 0;
  // Takes what has been deleted out of the database's files, as far as it allows.
  virtual absl::Status Scrub() = 0;
  // Whether the database has gone away, so that only a new connection will do.
  [[nodiscard]] virtual bool IsLost() const = 0;
};

}  // namespace earmark::server
