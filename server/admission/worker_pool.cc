#include "server/admission/worker_pool.h"

#include <utility>

namespace earmark::server {

WorkerPool::WorkerPool(int workers, int max_waiting) : capacity_(workers + max_waiting) {
  for (int i = 0; i < workers; ++i) {
    workers_.emplace_back([this](const std::stop_token& stop) { Work(stop); });
  }
}

bool WorkerPool::TrySubmit(Job job) {
  {
    const std::scoped_lock lock(mutex_);
    if (running_ + waiting_.size() >= capacity_) return false;
    waiting_.push_back(std::move(job));
  }
  job_arrived_.notify_one();
  return true;
}

void WorkerPool::Work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  // After a stop the wait still succeeds while jobs remain, so the line is drained.
  while (job_arrived_.wait(lock, stop, [this] { return !waiting_.empty(); })) {
    Job job = std::move(waiting_.front());
    waiting_.pop_front();
    ++running_;
    lock.unlock();
    std::exchange(job, nullptr)();  // Also destroyed outside the lock.
    lock.lock();
    --running_;
  }
}

}  // namespace earmark::server
