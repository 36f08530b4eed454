#include "server/admission/open_calls.h"

#include <condition_variable>
#include <utility>

namespace earmark::server {

OpenCalls::OpenCalls(int limit)
    : limit_(limit), watcher_([this](const std::stop_token& stop) { Watch(stop); }) {}

OpenCalls::Ticket OpenCalls::TryOpen(std::function<void()> expire) {
  const std::scoped_lock lock(mutex_);
  if (std::ssize(entries_) >= limit_) return nullptr;
  const auto entry = entries_.emplace(entries_.end(), std::move(expire));
  return {&*entry, [this, entry](Entry*) {
            const std::scoped_lock closing(mutex_);
            entries_.erase(entry);
          }};
}

int OpenCalls::count() const {
  const std::scoped_lock lock(mutex_);
  return static_cast<int>(entries_.size());
}

void OpenCalls::Watch(const std::stop_token& stop) {
  constexpr std::chrono::milliseconds kRound{250};
  std::condition_variable_any alarm;
  std::unique_lock lock(mutex_);
  while (!alarm.wait_for(lock, stop, kRound, [&] { return stop.stop_requested(); })) {
    const Clock::time_point now = Clock::now();
    for (Entry& entry : entries_) {
      if (entry.expiry.load() > now) continue;
      entry.expiry = kNever;
      entry.expire();
    }
  }
}

}  // namespace earmark::server
