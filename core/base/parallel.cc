#include "core/base/parallel.h"

#include <algorithm>
#include <atomic>
#include <fstream>
#include <future>

#include <absl/cleanup/cleanup.h>
#include <sched.h>

namespace earmark {

int UsableCores() {
  cpu_set_t allowed;
  int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  // "<quota> <period>" in microseconds; the quota reads "max" when there is none.
  std::ifstream limit("/sys/fs/cgroup/cpu.max");
  if (int quota = 0, period = 0; limit >> quota >> period) {
    cores = std::min(cores, (quota + period - 1) / period);
  }
  return cores;
}

void ParallelFor(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  const auto drain = [&] {
    const absl::Cleanup stop_the_others = [&] { next = count; };
    for (std::size_t i = next++; i < count; i = next++) work(i);
  };
  const std::size_t threads = std::min<std::size_t>(UsableCores(), count);
  std::vector<std::future<void>> others;
  for (std::size_t i = 1; i < threads; ++i) others.push_back(std::async(std::launch::async, drain));
  drain();
  for (std::future<void>& other : others) other.get();
}

}  // namespace earmark
