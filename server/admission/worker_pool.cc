#include "server/admission/worker_pool.h"

#include <algorithm>
#include <utility>

namespace earmark::server {

WorkerPool::WorkerPool(const Capacity& capacity) : capacity_(capacity) {
  for (int i = 0; i < capacity.workers; ++i) {
    workers_.emplace_back([this](const std::stop_token& stop) { Work(stop); });
  }
}

bool WorkerPool::TrySubmit(Job job, std::size_t bytes) {
  {
    const std::scoped_lock lock(mutex_);
    if (const int ahead = admitted_ - capacity_.workers; ahead < 0) {
      bytes = 0;  // It will not wait.
    } else if (ahead >= capacity_.waiting_jobs ||
               (waiting_bytes_ > 0 && waiting_bytes_ + bytes > capacity_.waiting_bytes)) {
      return false;
    }
    ++admitted_;
    waiting_bytes_ += bytes;
    waiting_.emplace_back(std::move(job), bytes);
  }
  job_arrived_.notify_one();
  return true;
}

void WorkerPool::Submit(Job job) {
  {
    const std::scoped_lock lock(mutex_);
    ++admitted_;
    waiting_.emplace_back(std::move(job), 0);
  }
  job_arrived_.notify_one();
}

Load WorkerPool::load() const {
  const std::scoped_lock lock(mutex_);
  const int busy = std::min(admitted_, capacity_.workers);
  return {.busy_workers = busy, .waiting_jobs = admitted_ - busy, .waiting_bytes = waiting_bytes_};
}

bool WorkerPool::IsFull() const {
  const std::scoped_lock lock(mutex_);
  return admitted_ >= capacity_.workers + capacity_.waiting_jobs;
}

void WorkerPool::Work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  // After a stop the wait still succeeds while jobs remain, so the line is drained.
  while (job_arrived_.wait(lock, stop, [this] { return !waiting_.empty(); })) {
    Job job = std::move(waiting_.front().job);
    waiting_bytes_ -= waiting_.front().bytes;
    waiting_.pop_front();
    lock.unlock();
    std::exchange(job, nullptr)();  // Also destroyed outside the lock.
    lock.lock();
    --admitted_;
  }
}

}  // namespace earmark::server
