#include "core/base/random.h"

namespace earmark {
namespace {

// SplitMix64's step: neighbouring inputs give unrelated outputs.
std::uint64_t Scramble(std::uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

}  // namespace

Random Random::Fork(std::uint64_t number) const {
  return Random(Scramble(Scramble(seed_) + number));
}

Random Random::Fork(std::string_view name) const {
  std::uint64_t number = 0;
  for (const unsigned char letter : name) number = Scramble(number + letter);
  return Fork(number);
}

double Random::Uniform(double low, double high) {
  return std::uniform_real_distribution(low, high)(engine_);
}

double Random::Normal() { return normal_(engine_); }

}  // namespace earmark
