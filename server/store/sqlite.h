#pragma once

#include <filesystem>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"

struct sqlite3;

namespace earmark::server {

// One connection to a SQLite file. Not thread-safe.
class Sqlite {
 public:
  using Row = std::vector<std::string>;

  // The file must exist.
  static absl::StatusOr<Sqlite> Open(const std::filesystem::path& path);

  // Runs one statement, with `blobs` bound to its parameters. Numbers come back as text.
  absl::StatusOr<std::vector<Row>> Rows(std::string_view sql,
                                        std::initializer_list<std::string_view> blobs = {});

  // The first column of the first of Rows, if there is a row.
  absl::StatusOr<std::optional<std::string>> Query(
      std::string_view sql, std::initializer_list<std::string_view> blobs = {});

  // Runs statements that take no parameters.
  absl::Status Execute(const std::string& sql);

  // Runs `work` as the only writer, and keeps what it wrote only if it succeeds.
  absl::Status InTransaction(const std::function<absl::Status()>& work);

 private:
  struct Closer {
    void operator()(sqlite3* connection) const;
  };

  Sqlite() = default;

  // OK, or the connection's last error if `result_code` reports one.
  [[nodiscard]] absl::Status Check(int result_code) const;

  std::unique_ptr<sqlite3, Closer> connection_;
};

}  // namespace earmark::server
