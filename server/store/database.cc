#include "server/store/database.h"

#include <algorithm>
#include <utility>

#include "core/base/stages.h"

namespace earmark::server {

absl::StatusOr<Rows> Database::Read(std::string_view sql, Parameters parameters) {
  const StageTimer timer(Stage::kStore);
  Rows rows;
  RETURN_IF_ERROR(Borrow([&](Connection& connection) -> absl::Status {
    ASSIGN_OR_RETURN(rows, connection.Query(sql, parameters));
    return absl::OkStatus();
  }));
  return rows;
}

absl::Status Database::Write(const Transaction& transaction, const Work& work) {
  const StageTimer timer(Stage::kStore);
  const std::unique_lock turn = TurnToWrite();
  const auto undo_failure = [](Connection& connection, absl::Status outcome) {
    // Some failures roll back by themselves, and this then fails harmlessly.
    if (!outcome.ok() && !connection.IsLost()) connection.Execute("ROLLBACK").IgnoreError();
    return outcome;
  };
  return Borrow(
      [&](Connection& connection) {
        return undo_failure(connection, connection.Begin(transaction));
      },
      [&](Connection& connection) {
        const absl::Status worked = work(connection);
        return undo_failure(connection,
                            worked.ok() ? connection.Query("COMMIT", {}).status() : worked);
      });
}

absl::Status Database::Scrub() {
  const StageTimer timer(Stage::kStore);
  const std::unique_lock turn = TurnToWrite();
  return Borrow(&Connection::Scrub);
}

absl::Status Database::Borrow(const Work& first, const Work& rest) {
  std::unique_ptr<Connection> connection = TakeIdle();
  absl::Status outcome = connection ? first(*connection) : absl::OkStatus();
  if (connection && connection->IsLost()) {
    connection.reset();
    const std::scoped_lock lock(mutex_);
    idle_.clear();  // They will have gone the same way.
  }
  if (!connection) {
    ASSIGN_OR_RETURN(connection, ConnectAnew());
    outcome = first(*connection);
  }
  if (outcome.ok() && rest) outcome = rest(*connection);
  if (!connection->IsLost()) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(connection));
  }
  return outcome;
}

std::unique_ptr<Connection> Database::TakeIdle() {
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) return nullptr;
  std::unique_ptr<Connection> connection = std::move(idle_.back());
  idle_.pop_back();
  return connection;
}

absl::StatusOr<std::unique_ptr<Connection>> Database::ConnectAnew() {
  constexpr Clock::duration kShortestPause = std::chrono::milliseconds(50);
  const Clock::time_point start = Clock::now();
  if (const std::scoped_lock lock(mutex_); !outage_.ok()) {
    if (start < next_try_) return outage_;
    next_try_ = Clock::time_point::max();  // The others need not wait for this try.
  }
  absl::StatusOr<std::unique_ptr<Connection>> connection = connect_();
  const Clock::time_point end = Clock::now();
  const std::scoped_lock lock(mutex_);
  outage_ = connection.status();
  // Slow tries may take a third of one worker's time.
  next_try_ = end + std::max(kShortestPause, 2 * (end - start));
  return connection;
}

// SQLite's own way to wait for its turn is to sleep and try again.
std::unique_lock<std::mutex> Database::TurnToWrite() {
  return dialect_.has_one_writer ? std::unique_lock(writer_) : std::unique_lock<std::mutex>();
}

}  // namespace earmark::server
