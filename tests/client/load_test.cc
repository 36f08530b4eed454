#include <atomic>
#include <latch>

#include <gtest/gtest.h>

#include "client/load/driver.h"

namespace earmark::client::load {
namespace {

TEST(Latencies, GiveEachQuantileToOnePercentAndNeverTooLow) {
  Latencies latencies;
  EXPECT_EQ(latencies.Quantile(0.99).count(), 0);
  for (int i = 10'000; i > 0; --i) latencies.Add(Milliseconds(i / 10.0));
  for (const double share : {0.001, 0.5, 0.99, 0.999, 1.0}) {
    EXPECT_GE(latencies.Quantile(share).count(), 1000 * share);
    EXPECT_LE(latencies.Quantile(share).count(), 1010 * share);
  }
  latencies.Add(Milliseconds(0));
  latencies.Add(Milliseconds(1e12));
  EXPECT_GT(latencies.Quantile(1), std::chrono::days(1));
}

TEST(Drive, KeepsEveryCallerBusyAndCountsEachCallOnce) {
  constexpr int kCallers = 4;
  std::latch all_in_flight(kCallers);
  std::atomic<int> answered = 0;
  std::atomic<int> refused = 0;
  const auto call = [&](int caller, std::int64_t turn) -> Result<void> {
    if (turn == 0) all_in_flight.arrive_and_wait();
    ++(caller == 0 ? refused : answered);
    if (caller > 0) return {};
    return std::unexpected(Error{.code = absl::StatusCode::kUnavailable, .message = "away"});
  };
  const Tally tally = Drive({.callers = kCallers, .duration = Seconds(3'600)}, call,
                            [](const Tally& so_far) { return so_far.errors() == 0; });
  EXPECT_EQ(tally.latencies.count(), answered);
  EXPECT_EQ(tally.errors(), refused);
  EXPECT_EQ(tally.failures.at("UNAVAILABLE").first_message, "away");
}

TEST(Drive, AccountsForEveryCallThatFallsDue) {
  const auto go_on = [](const Tally&) { return true; };
  const auto call = [](int, std::int64_t) { return Result<void>(); };
  const Tally tally = Drive({.callers = 3, .rate = 100, .duration = Seconds(0.3)}, call, go_on);
  EXPECT_EQ(tally.latencies.count() + tally.unsent, 30);
}

}  // namespace
}  // namespace earmark::client::load
