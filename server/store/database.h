#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "server/store/connection.h"

namespace earmark::server {

// Lends each caller a connection, and makes new ones as they are needed or lost. While the database
// cannot be reached, callers fail at once and one of them now and then tries again. Thread-safe.
class Database {
 public:
  using Connect = std::function<absl::StatusOr<std::unique_ptr<Connection>>()>;
  using Work = std::function<absl::Status(Connection&)>;

  Database(const Dialect& dialect, Connect connect)
      : dialect_(dialect), connect_(std::move(connect)) {}

  absl::StatusOr<Rows> Read(std::string_view sql, Parameters parameters = {});

  // Keeps what `work` wrote only if it succeeds. One that writes nothing does not touch the disk.
  absl::Status Write(const Transaction& transaction, const Work& work);

  absl::Status Scrub();

  [[nodiscard]] const Dialect& dialect() const { return dialect_; }

 private:
  using Clock = std::chrono::steady_clock;

  // Runs `first`, and if that succeeds, `rest`. An idle connection may have been lost unnoticed,
  // so `first` must be safe to repeat.
  absl::Status Borrow(const Work& first, const Work& rest = nullptr);
  std::unique_ptr<Connection> TakeIdle();
  absl::StatusOr<std::unique_ptr<Connection>> ConnectAnew();
  std::unique_lock<std::mutex> TurnToWrite();

  const Dialect dialect_;
  const Connect connect_;
  std::mutex writer_;
  std::mutex mutex_;  // For the members below.
  std::vector<std::unique_ptr<Connection>> idle_;
  absl::Status outage_;
  Clock::time_point next_try_;
};

}  // namespace earmark::server
