#include "server/rpc/listen_address.h"

#include "tests/support/status_matchers.h"

namespace earmark::server {
namespace {

TEST(ListenAddress, KnowsLoopback) {
  for (const char* text : {"127.0.0.1:50051", "127.9.8.7:0", "localhost:1", "[::1]:65535"}) {
    ASSERT_OK_AND_ASSIGN(const ListenAddress address, ListenAddress::Parse(text));
    EXPECT_TRUE(address.IsLoopback()) << text;
    EXPECT_EQ(address.ToString(), text);
  }
}

TEST(ListenAddress, TakesNothingElseForLoopback) {
  for (const char* text : {"0.0.0.0:1", "[::]:1", "192.0.2.127:1", "127.0.0.1.example:1",
                           "localhost.example:1", "unix:1"}) {
    ASSERT_OK_AND_ASSIGN(const ListenAddress address, ListenAddress::Parse(text));
    EXPECT_FALSE(address.IsLoopback()) << text;
  }
}

TEST(ListenAddress, NeedsAHostAndAPort) {
  for (const char* text :
       {"", "50051", ":50051", "localhost", "localhost:", "[::1]", "a:65536", "a:-1", "a:1x"}) {
    EXPECT_THAT(ListenAddress::Parse(text), FailsWith(kInvalidOption, "HOST:PORT")) << text;
  }
}

}  // namespace
}  // namespace earmark::server
