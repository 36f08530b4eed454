#pragma once

#include <chrono>
#include <cstddef>
#include <mutex>
#include <string>

namespace earmark {

// Reports one stage of long work on standard error: a live percentage on a terminal, and
// elsewhere one line at the end if the stage took a while. Thread-safe.
class Progress {
 public:
  Progress(std::string stage, std::size_t steps);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void Step();

 private:
  const std::string stage_;
  const std::size_t steps_;
  const bool on_terminal_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::size_t done_ = 0;
};

}  // namespace earmark
