// Who can reach the server, and who is let in.
#include <format>

#include "core/base/files.h"
#include "server/auth/keyring.h"
#include "server/base/listen_address.h"
#include "tests/support/folders.h"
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

class KeyFile : public testing::Test {
 protected:
  absl::StatusOr<Caller> HolderOf(const std::string& key) const {
    return Keyring::Read(path).value().Authenticate({.authorization = "Bearer " + key});
  }

  const TemporaryFolder folder;
  const std::filesystem::path path = folder.path() / "keys";
  const std::string key =
      Keyring::AddKey(path, {.name = "app", .tenant = "shop", .role = Role::kEnroll}).value();
};

TEST_F(KeyFile, KnowsAKeyThatItDoesNotHold) {
  ASSERT_OK_AND_ASSIGN(const Caller caller, HolderOf(key));
  EXPECT_EQ(caller.name, "app");
  EXPECT_EQ(caller.tenant, "shop");
  EXPECT_EQ(caller.role, Role::kEnroll);

  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(path).permissions(), perms::owner_read | perms::owner_write);
  const std::string line = ReadFile(path).value();
  EXPECT_FALSE(line.contains(key.substr(key.size() - 16)));
  const std::string digest = line.substr(line.find(':') + 1, 64);
  for (const std::string& wrong : {std::string(), key + "0", key.substr(1), digest}) {
    EXPECT_THAT(HolderOf(wrong), HasReason(kUnknownCaller));
  }
}

TEST_F(KeyFile, IsReadAsPeopleSaveIt) {
  const std::string digest = ReadFile(path).value().substr(sizeof "app shop enroll sha256", 64);
  folder.Write("keys",
               std::format("\xEF\xBB\xBF# Ours\r\n\r\n app\tshop  Enroll SHA256:{} # new\r\n"
                           "kiosk shop verify certificate:kiosk.test",
                           digest));
  ASSERT_OK_AND_ASSIGN(const std::string second,
                       Keyring::AddKey(path, {.name = "second", .tenant = "bank"}));
  EXPECT_EQ(HolderOf(key).value().role, Role::kEnroll);
  EXPECT_EQ(HolderOf(second).value().tenant, "bank");
  const Keyring keyring = Keyring::Read(path).value();
  EXPECT_EQ(keyring.Authenticate({.certified_names = {"a", "kiosk.test"}}).value().name, "kiosk");
  EXPECT_THAT(keyring.Authenticate({.certified_names = {""}}), HasReason(kUnknownCaller));
  EXPECT_THAT(
      keyring.Authenticate({.authorization = "Bearer x", .certified_names = {"kiosk.test"}}),
      HasReason(kUnknownCaller));
}

TEST_F(KeyFile, NamesTheLineThatIsWrongAndQuotesNoKey) {
  const std::string first = ReadFile(path).value();
  EXPECT_THAT(Keyring::AddKey(path, {.name = "app", .tenant = "t"}), MessageContains("already"));
  EXPECT_THAT(Keyring::AddKey(path, {.name = "a b", .tenant = "t"}), MessageContains("ASCII"));
  EXPECT_EQ(ReadFile(path).value(), first);
  for (const std::string& line :
       {key, "b shop admin " + key, "b" + first.substr(3), std::string("b shop root certificate:c"),
        std::string("b a/b admin certificate:c"), std::string("b shop admin certificate:")}) {
    const absl::Status refusal = Keyring::Read(folder.Write("keys", first + line)).status();
    EXPECT_THAT(refusal, FailsWith(kInvalidKeyFile, "line 2")) << line;
    EXPECT_FALSE(MessageOf(refusal).contains(key));
  }
}

}  // namespace
}  // namespace earmark::server
