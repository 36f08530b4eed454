// Makes calls at a pace and measures them. It does not know what they are.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "client/client.h"
#include "client/load/latencies.h"

namespace earmark::client::load {

using Seconds = std::chrono::duration<double>;

struct Pace {
  // The most calls in flight. Each caller is a thread.
  int callers = 1;
  // Calls a second. With a rate, the loop is open: calls fall due however slow the answers are,
  // and latency counts from then. Without, each caller calls again as soon as it is answered.
  std::optional<double> rate;
  // No call is begun after this.
  Seconds duration{10};
};

struct Tally {
  struct Failures {
    std::int64_t count = 0;
    std::string first_message;
  };

  Seconds elapsed{0};
  // Of the calls that were answered.
  Latencies latencies;
  // By canonical code, such as UNAVAILABLE.
  std::map<std::string, Failures> failures;
  // Calls that fell due, but found every caller busy until the end.
  std::int64_t unsent = 0;

  [[nodiscard]] std::int64_t errors() const;
  [[nodiscard]] double answered_per_second() const;
};

// Makes the `turn`th call of a caller. Both count from 0.
using Call = std::function<Result<void>(int caller, std::int64_t turn)>;

// Is shown the tally a few times a second, and returns whether to go on.
using Watcher = std::function<bool(const Tally&)>;

// Returns when the last call has.
[[nodiscard]] Tally Drive(const Pace& pace, const Call& call, const Watcher& watch);

}  // namespace earmark::client::load
