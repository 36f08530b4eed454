#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace earmark {

// Items that may be too many to hold, each of which is fetched when it is needed.
template <typename Item>
struct Sequence {
  std::size_t size = 0;
  std::function<Item(std::size_t)> at;  // Thread-safe.
};

// `items` must outlive the result.
template <typename Item>
[[nodiscard]] Sequence<Item> SequenceOf(const std::vector<Item>& items) {
  return {.size = items.size(), .at = [&items](std::size_t i) { return items[i]; }};
}

}  // namespace earmark
