#pragma once

#include <atomic>
#include <cstdint>

#include "core/base/status.h"

namespace earmark {

inline constexpr Reason kOverloaded{absl::StatusCode::kResourceExhausted, "OVERLOADED"};

// An amount of something scarce, which threads share out without waiting for each other.
class Budget {
 public:
  // A part of a budget, which must outlive it. It starts empty, and belongs to one thread.
  class Lease {
   public:
    explicit Lease(Budget& budget) : budget_(budget) {}
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease() { budget_.left_ += amount_; }

    // False, and no change, if too little is left.
    bool TryResize(std::int64_t amount) {
      const std::int64_t more = amount - amount_;
      for (std::int64_t left = budget_.left_; more <= left;) {
        if (budget_.left_.compare_exchange_weak(left, left - more)) {
          amount_ = amount;
          return true;
        }
      }
      return false;
    }

    [[nodiscard]] std::int64_t amount() const { return amount_; }

   private:
    Budget& budget_;
    std::int64_t amount_ = 0;
  };

  explicit Budget(std::int64_t total) : left_(total) {}

 private:
  std::atomic<std::int64_t> left_;
};

}  // namespace earmark
