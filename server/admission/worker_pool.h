#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

namespace earmark::server {

struct Capacity {
  int workers = 1;
  // What may wait while every worker is busy.
  int waiting_jobs = 0;
  std::size_t waiting_bytes = 0;
};

struct Load {
  int busy_workers = 0;
  int waiting_jobs = 0;
  std::size_t waiting_bytes = 0;
};

// Runs jobs on a fixed number of threads, in the order of their arrival, and refuses those that
// would make the line too long. Thread-safe. Destruction waits for every job that was admitted.
class WorkerPool {
 public:
  using Job = std::move_only_function<void()>;

  explicit WorkerPool(const Capacity& capacity);

  // `bytes` is the memory that the job holds while it waits. False if the pool is full; the job is
  // then never run. A job of any size may be first in line.
  [[nodiscard]] bool TrySubmit(Job job, std::size_t bytes = 0);

  // For the next step of work that must not be dropped half done. The caller bounds their number.
  void Submit(Job job);

  [[nodiscard]] Load load() const;
  // Whether even a job of no size would be refused.
  [[nodiscard]] bool IsFull() const;

 private:
  struct Waiting {
    Job job;
    std::size_t bytes;
  };

  void Work(const std::stop_token& stop);

  const Capacity capacity_;
  mutable std::mutex mutex_;
  std::condition_variable_any job_arrived_;
  std::deque<Waiting> waiting_;
  std::size_t waiting_bytes_ = 0;
  int admitted_ = 0;                   // Waiting or running.
  std::vector<std::jthread> workers_;  // Last, so that they end before what they use.
};

}  // namespace earmark::server
