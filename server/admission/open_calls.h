#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <thread>

namespace earmark::server {

// Bounds the calls that are open, and ends those whose callers keep them waiting. Thread-safe.
class OpenCalls {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr Clock::time_point kNever = Clock::time_point::max();

  struct Entry {
    // Called once the time has come, from another thread, and never after the ticket is gone.
    const std::function<void()> expire;
    std::atomic<Clock::time_point> expiry = kNever;
  };
  // The call is open for as long as this lasts.
  using Ticket = std::unique_ptr<Entry, std::function<void(Entry*)>>;

  explicit OpenCalls(int limit);

  // Null if too many are open.
  [[nodiscard]] Ticket TryOpen(std::function<void()> expire);

  [[nodiscard]] int count() const;

 private:
  void Watch(const std::stop_token& stop);

  const int limit_;
  mutable std::mutex mutex_;
  std::list<Entry> entries_;
  std::jthread watcher_;  // Last, so that it ends before what it uses.
};

}  // namespace earmark::server
