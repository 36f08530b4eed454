#include <array>
#include <atomic>
#include <future>
#include <latch>
#include <vector>

#include <gtest/gtest.h>

#include "core/engine/budget.h"
#include "server/admission/open_calls.h"
#include "server/admission/worker_pool.h"

namespace earmark::server {
namespace {

TEST(WorkerPool, RunsAsManyJobsAtOnceAsItHasWorkers) {
  std::latch all_running(3);
  std::atomic<int> done = 0;
  {
    WorkerPool pool({.workers = 3, .waiting_jobs = 0});
    for (int i = 0; i < 3; ++i) {
      ASSERT_TRUE(pool.TrySubmit([&] {
        all_running.arrive_and_wait();
        ++done;
      }));
    }
  }
  EXPECT_EQ(done, 3);
}

TEST(WorkerPool, RefusesPastItsLimitAndRunsTheRestInOrder) {
  std::latch gate(1);
  std::vector<int> order;
  {
    WorkerPool pool({.workers = 1, .waiting_jobs = 2});
    EXPECT_TRUE(pool.TrySubmit([&] { gate.wait(); }));
    EXPECT_TRUE(pool.TrySubmit([&] { order.push_back(1); }));
    EXPECT_TRUE(pool.TrySubmit([&] { order.push_back(2); }));
    EXPECT_FALSE(pool.TrySubmit([&] { order.push_back(3); }));
    pool.Submit([&] { order.push_back(4); });
    gate.count_down();
  }
  EXPECT_EQ(order, (std::vector{1, 2, 4}));
}

TEST(WorkerPool, BoundsTheBytesThatWait) {
  std::latch first_gate(1);
  std::latch second_running(1);
  std::latch second_gate(1);
  WorkerPool pool({.workers = 1, .waiting_jobs = 10, .waiting_bytes = 100});
  const auto second = [&] {
    second_running.count_down();
    second_gate.wait();
  };
  EXPECT_TRUE(pool.TrySubmit([&] { first_gate.wait(); }, 1'000));
  EXPECT_TRUE(pool.TrySubmit(second, 60));
  EXPECT_FALSE(pool.TrySubmit([] {}, 41));
  EXPECT_TRUE(pool.TrySubmit([] {}, 40));

  first_gate.count_down();
  second_running.wait();
  EXPECT_FALSE(pool.TrySubmit([] {}, 61));
  EXPECT_TRUE(pool.TrySubmit([] {}, 60));
  second_gate.count_down();
}

TEST(WorkerPool, HasRoomAgainAfterEachJob) {
  WorkerPool pool({.workers = 1, .waiting_jobs = 1});
  for (int i = 0; i < 100; ++i) {
    std::promise<void> finished;
    const std::future<void> future = finished.get_future();
    ASSERT_TRUE(pool.TrySubmit([owned = std::move(finished)] mutable { owned.set_value(); }));
    future.wait();
  }
}

TEST(WorkerPool, RunsEveryAdmittedJobOnceUnderContention) {
  std::atomic<int> admitted = 0;
  std::atomic<int> done = 0;
  {
    WorkerPool pool({.workers = 2, .waiting_jobs = 4});
    std::array<std::jthread, 4> callers;
    for (std::jthread& caller : callers) {
      caller = std::jthread([&] {
        for (int i = 0; i < 2'000; ++i) admitted += pool.TrySubmit([&] { ++done; }) ? 1 : 0;
      });
    }
  }
  EXPECT_GE(admitted, 6);
  EXPECT_EQ(done, admitted);
}

TEST(OpenCalls, AreBoundedAndExpireEachAtItsOwnTime) {
  OpenCalls calls(2);
  std::latch expired(1);
  const OpenCalls::Ticket patient = calls.TryOpen([] { ADD_FAILURE(); });
  OpenCalls::Ticket late = calls.TryOpen([&] { expired.count_down(); });
  EXPECT_EQ(calls.TryOpen([] {}), nullptr);
  patient->expiry = OpenCalls::Clock::now() + std::chrono::hours(1);
  late->expiry = OpenCalls::Clock::now();
  expired.wait();
  late.reset();
  EXPECT_NE(calls.TryOpen([] {}), nullptr);
  EXPECT_EQ(calls.count(), 1);
}

TEST(Budget, IsNeverOverdrawnAndComesBackWhole) {
  Budget budget(10);
  std::atomic<int> holders = 0;
  {
    std::array<std::jthread, 4> takers;
    for (std::jthread& taker : takers) {
      taker = std::jthread([&] {
        for (int i = 0; i < 2'000; ++i) {
          Budget::Lease lease(budget);
          if (!lease.TryResize(4)) continue;
          EXPECT_LE(++holders, 2);
          --holders;
        }
      });
    }
  }
  Budget::Lease all(budget);
  EXPECT_FALSE(all.TryResize(11));
  EXPECT_TRUE(all.TryResize(10));
  EXPECT_TRUE(all.TryResize(3));
  EXPECT_TRUE(Budget::Lease(budget).TryResize(7));
}

}  // namespace
}  // namespace earmark::server
