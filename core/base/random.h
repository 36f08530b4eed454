#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <ranges>
#include <string_view>

namespace earmark {

// A seeded source of randomness. Each piece of parallel work forks its own by name or number, so
// that results depend on the seed alone and not on the order in which threads run.
class Random {
 public:
  explicit Random(std::uint64_t seed) : seed_(seed), engine_(seed) {}

  // An independent stream, the same however much has been drawn from this one.
  [[nodiscard]] Random Fork(std::uint64_t number) const;
  [[nodiscard]] Random Fork(std::string_view name) const;

  double Uniform(double low, double high);
  double Normal();
  bool Chance(double probability) { return Uniform(0, 1) < probability; }
  // One of 0 ... count - 1.
  std::size_t Below(std::size_t count) { return engine_() % count; }

  template <std::ranges::random_access_range Range>
  decltype(auto) Pick(const Range& items) {
    return items[Below(std::ranges::size(items))];
  }

  std::mt19937_64& engine() { return engine_; }

 private:
  std::uint64_t seed_;
  std::mt19937_64 engine_;
  std::normal_distribution<double> normal_;
};

}  // namespace earmark
