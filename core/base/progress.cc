#include "core/base/progress.h"

#include <cstdio>
#include <print>
#include <utility>

#include <unistd.h>

namespace earmark {

Progress::Progress(std::string stage, std::size_t steps)
    : stage_(std::move(stage)), steps_(steps), on_terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  if (on_terminal_) std::fputs("\r\x1b[K", stderr);
  if (elapsed.count() >= 1) std::println(stderr, "{}: {:.1f} s", stage_, elapsed.count());
}

void Progress::Step() {
  if (!on_terminal_) return;
  const std::scoped_lock lock(mutex_);
  const std::size_t before = 100 * done_ / steps_;
  const std::size_t percent = 100 * ++done_ / steps_;
  if (percent != before) std::print(stderr, "\r{}: {}%", stage_, percent);
}

}  // namespace earmark
