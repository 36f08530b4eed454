#pragma once

#include <cstddef>
#include <functional>
#include <type_traits>
#include <vector>

namespace earmark {

// How many cores this process may use: the fewer of its affinity mask and its cgroup's quota.
[[nodiscard]] int UsableCores();

// Calls work(0) ... work(count - 1) on all usable cores, and returns when all have. If one
// throws, so does this.
void ParallelFor(std::size_t count, const std::function<void(std::size_t)>& work);

// The results of ParallelFor in index order, so that they do not depend on the number of cores.
template <typename Work, typename Result = std::invoke_result_t<Work, std::size_t>>
[[nodiscard]] std::vector<Result> ParallelMap(std::size_t count, const Work& work) {
  std::vector<Result> results(count);
  ParallelFor(count, [&](std::size_t i) { results[i] = work(i); });
  return results;
}

}  // namespace earmark
