#pragma once

#include <memory>
#include <mutex>
#include <utility>

namespace earmark::server {

// A value that can be replaced while others use it: each keeps the one that it took. Thread-safe.
template <typename T>
class Replaceable {
 public:
  Replaceable() = default;
  explicit Replaceable(std::shared_ptr<T> value) : value_(std::move(value)) {}

  [[nodiscard]] std::shared_ptr<T> Get() const {
    const std::scoped_lock lock(mutex_);
    return value_;
  }

  void Set(std::shared_ptr<T> value) {
    const std::scoped_lock lock(mutex_);
    value_.swap(value);  // The old one is destroyed outside the lock.
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<T> value_;
};

}  // namespace earmark::server
