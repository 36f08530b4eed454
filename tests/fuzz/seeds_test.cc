#include "tests/fuzz/target.h"
#include "tests/support/status_matchers.h"

namespace earmark::fuzz {
namespace {

// From seeds that are refused at the door, a fuzzer would find nothing.
TEST(Fuzzer, StartsFromSeedsThatTheProductAccepts) {
  const Target target = MakeTarget();
  ASSERT_FALSE(target.seeds.empty());
  for (const std::string& seed : target.seeds) {
    EXPECT_OK(target.run(seed)) << "seed " << &seed - target.seeds.data();
  }
}

}  // namespace
}  // namespace earmark::fuzz
