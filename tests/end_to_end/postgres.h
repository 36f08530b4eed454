#pragma once

#include <cstdint>
#include <optional>
#include <ostream>
#include <string>

#include "tests/end_to_end/process.h"

namespace earmark {

// An empty PostgreSQL of a test's own, on a socket in a temporary folder. Throws if it cannot
// start.
class PrivatePostgres {
 public:
  PrivatePostgres();
  PrivatePostgres(const PrivatePostgres&) = delete;
  PrivatePostgres& operator=(const PrivatePostgres&) = delete;
  ~PrivatePostgres() { Crash(); }

  // Returns once it takes connections.
  void Start();
  // Ends it with no checkpoint, so that the next start has to recover.
  void Crash();

  [[nodiscard]] std::string url() const;

 private:
  const TemporaryFolder folder_;
  std::optional<Process> server_;
};

// For tests that run against both.
enum class StoreKind : std::uint8_t { kSqlite, kPostgres };

inline void PrintTo(StoreKind kind, std::ostream* stream) {
  *stream << (kind == StoreKind::kSqlite ? "SQLite" : "PostgreSQL");
}

}  // namespace earmark
