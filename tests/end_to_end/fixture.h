#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <gmock/gmock.h>
#include <google/protobuf/util/json_util.h>
#include <gtest/gtest.h>

#include "client/client.h"
#include "tests/end_to_end/process.h"
#include "tests/end_to_end/requests.h"
#include "tests/support/voices.h"

namespace earmark {

// The exit statuses of `earmark`.
inline constexpr int kSuccess = 0;
inline constexpr int kRejected = 1;
inline constexpr int kFailed = 2;
inline constexpr int kInconclusive = 3;

MATCHER_P2(Exits, status, text, testing::PrintToString(status) + " and says " + std::string(text)) {
  return arg.status == status && (arg.out + arg.err).contains(text);
}

void PrintTo(const Outcome& outcome, std::ostream* stream);

template <typename Message>
Message FromJson(const Outcome& outcome) {
  Message message;
  EXPECT_TRUE(google::protobuf::util::JsonStringToMessage(outcome.out, &message).ok())
      << outcome.out << outcome.err;
  return message;
}

// The path of a shipped model.
std::string ModelFile(std::string_view name);

// The bytes of a WAV file.
std::string Wav(Voice voice, double seconds, int take = 0);
std::string SilentWav();

// With vectors for the server's widest model.
inline Crowd CrowdFor(const client::Client& client) {
  return {.dimension = client.GetServerInfo().value().models(0).dimension()};
}

// A real server process on the shipped models, with a port and a store of its own.
class EndToEnd : public testing::Test {
 protected:
  void SetUp() override { StartServer(); }

  // Kills any earlier server, and keeps its store. Throws if the new one does not come up.
  void StartServer(const Words& flags = {}, Words environment = {});
  // Starts a second server on the same store, and returns its address.
  std::string StartReplica(const Words& flags = {});
  // Where the server's "metrics" or "health" are served.
  std::string AddressOf(std::string_view listener) const;
  // Sends SIGHUP, and waits until the server has tried all of its files.
  void Reload();
  // For a second server, which is expected not to start.
  Outcome RunServer(const Words& flags, Words environment = {}) const;
  Outcome Earmark(const Words& arguments, const std::string& input = "/dev/null") const;
  client::Client Connect(const std::string& api_key = "") const;

  // Writes a file and returns its path.
  std::string File(const std::string& name, std::string_view contents) const;
  std::string Recording(Voice voice, double seconds, int take = 0) const;
  // Enrols Allison as "allison" from take 0.
  void EnrollAllison() const;
  // The bytes of the store and its journal.
  std::string StoreContents() const;

  const TemporaryFolder folder;
  std::string store = folder.path() / "speakers.db";
  std::optional<Process> server;
  std::string address;

 private:
  std::string Start(std::optional<Process>& process, const Words& flags, Words environment);

  std::optional<Process> replica_;
  int reloads_ = 0;
};

}  // namespace earmark
