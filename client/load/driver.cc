#include "client/load/driver.h"

#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <mutex>
#include <ranges>
#include <thread>
#include <vector>

namespace earmark::client::load {
namespace {

using Clock = std::chrono::steady_clock;
using Moment = std::chrono::time_point<Clock, Seconds>;

class Driver {
 public:
  Driver(const Pace& pace, const Call& call) : pace_(pace), call_(call) {}

  Tally Run(const Watcher& watch) {
    std::vector<std::jthread> callers;
    {
      const std::scoped_lock all_start_together(mutex_);
      for (int caller = 0; caller < pace_.callers; ++caller) {
        callers.emplace_back(&Driver::CallUntilTheEnd, this, caller);
      }
      start_ = Clock::now();
      end_ = start_ + pace_.duration;
    }
    WatchUntilTheEnd(watch);
    callers.clear();
    tally_.elapsed = Clock::now() - start_;
    if (pace_.rate) {
      const double due = std::ceil((end_ - start_).count() * *pace_.rate - 1e-6);
      tally_.unsent = std::max<std::int64_t>(
          0, static_cast<std::int64_t>(due) - tally_.latencies.count() - tally_.errors());
    }
    return tally_;
  }

 private:
  void WatchUntilTheEnd(const Watcher& watch) {
    constexpr Seconds kInterval{0.25};
    while (true) {
      std::this_thread::sleep_until(std::min<Moment>(Clock::now() + kInterval, end_));
      if (Clock::now() >= end_) return;
      if (!watch(Snapshot())) break;
    }
    const std::scoped_lock lock(mutex_);
    end_ = Clock::now();
    ended_early_.notify_all();
  }

  Tally Snapshot() {
    const std::scoped_lock lock(mutex_);
    tally_.elapsed = Clock::now() - start_;
    return tally_;
  }

  void CallUntilTheEnd(int caller) {
    for (std::int64_t turn = 0; const std::optional<Moment> due = AwaitNext(); ++turn) {
      const Result<void> outcome = call_(caller, turn);
      Record(outcome, Clock::now() - *due);
    }
  }

  // Claims the next call, waits until it is due, and returns when that was.
  std::optional<Moment> AwaitNext() {
    std::unique_lock lock(mutex_);
    const Moment now = Clock::now();
    const Moment due = pace_.rate ? start_ + Seconds(claimed_++ / *pace_.rate) : now;
    const auto too_late = [&] { return std::max(now, due) >= end_; };
    if (due > now) ended_early_.wait_until(lock, due, too_late);
    return too_late() ? std::nullopt : std::optional(due);
  }

  void Record(const Result<void>& outcome, Milliseconds latency) {
    const std::scoped_lock lock(mutex_);
    if (outcome) return tally_.latencies.Add(latency);
    Tally::Failures& failures = tally_.failures[absl::StatusCodeToString(outcome.error().code)];
    if (failures.count++ == 0) failures.first_message = outcome.error().message;
  }

  const Pace& pace_;
  const Call& call_;

  // Guards all below. Only the thread that runs the driver writes the two moments.
  std::mutex mutex_;
  std::condition_variable ended_early_;
  Moment start_;
  Moment end_;
  double claimed_ = 0;
  Tally tally_;
};

}  // namespace

std::int64_t Tally::errors() const {
  return std::ranges::fold_left(
      failures | std::views::values | std::views::transform(&Failures::count), 0, std::plus());
}

double Tally::answered_per_second() const {
  return static_cast<double>(latencies.count()) / elapsed.count();
}

Tally Drive(const Pace& pace, const Call& call, const Watcher& watch) {
  return Driver(pace, call).Run(watch);
}

}  // namespace earmark::client::load
