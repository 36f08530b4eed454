// The little that it takes to write a call as straight-line code on gRPC's completion queues.
#pragma once

#include <coroutine>
#include <exception>
#include <utility>

namespace earmark::server {

// A coroutine that starts at once, and frees itself when it ends.
struct Detached {
  // NOLINTBEGIN(readability-identifier-naming): the language names these.
  struct promise_type {
    Detached get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };
  // NOLINTEND(readability-identifier-naming)
};

// Stands for a suspended coroutine, as the tag of a completion queue or in a worker's job.
class Continuation {
 public:
  // The coroutine goes on in this thread, and its co_await gives `succeeded`.
  void Resume(bool succeeded) {
    succeeded_ = succeeded;
    coroutine_.resume();
  }

 protected:
  std::coroutine_handle<> coroutine_;
  bool succeeded_ = false;
};

// co_await Operation(start) suspends, and calls start(continuation). That must have someone resume
// the continuation, which may happen on another thread before `start` has returned.
template <typename Start>
class Operation : public Continuation {
 public:
  explicit Operation(Start start) : start_(std::move(start)) {}

  [[nodiscard]] bool await_ready() const { return false; }
  void await_suspend(std::coroutine_handle<> coroutine) {
    coroutine_ = coroutine;
    Start start = std::move(start_);  // This object may be gone before the call returns.
    start(static_cast<Continuation*>(this));
  }
  [[nodiscard]] bool await_resume() const { return succeeded_; }

 private:
  Start start_;
};

}  // namespace earmark::server
