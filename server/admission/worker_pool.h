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

// Runs jobs on a fixed number of threads, in the order of their arrival, and refuses those that
// would make the line too long. Thread-safe. Destruction waits for every job that was admitted.
class WorkerPool {
 public:
  using Job = std::move_only_function<void()>;

  // `max_waiting` jobs may wait while every worker is busy.
  WorkerPool(int workers, int max_waiting);

  // False if the pool is full; the job is then never run.
  [[nodiscard]] bool TrySubmit(Job job);

 private:
  void Work(const std::stop_token& stop);

  const std::size_t capacity_;
  std::mutex mutex_;
  std::condition_variable_any job_arrived_;
  std::deque<Job> waiting_;
  std::size_t running_ = 0;
  std::vector<std::jthread> workers_;  // Last, so that they end before what they use.
};

}  // namespace earmark::server
