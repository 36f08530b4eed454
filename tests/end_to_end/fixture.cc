#include "tests/end_to_end/fixture.h"

#include <format>
#include <stdexcept>
#include <utility>

#include "core/audio/wav.h"
#include "core/base/files.h"

namespace earmark {
namespace {

Words Command(const char* program, const Words& arguments) {
  Words command{program};
  command.append_range(arguments);
  return command;
}

// Up to the end of the JSON string.
std::string TextAfter(std::string_view mark, const std::string& log) {
  const std::size_t start = log.find(mark) + mark.size();
  return log.substr(start, log.find('"', start) - start);
}

// The address that the server reports, or nothing if it ends instead.
std::optional<std::string> AwaitAddress(Process& server) {
  constexpr std::string_view kMark = "listening on ";
  if (!server.AwaitErrors(kMark)) return std::nullopt;
  return TextAfter(kMark, server.ErrorsSoFar());
}

// Variables, so that a test's flags override them.
Words WithOwnPortAndStore(Words environment, const std::string& store) {
  environment.append_range(Words{"EARMARK_LISTEN=127.0.0.1:0", "EARMARK_STORE=" + store});
  return environment;
}

}  // namespace

void PrintTo(const Outcome& outcome, std::ostream* stream) {
  *stream << "status " << outcome.status << '\n' << outcome.out << outcome.err;
}

std::string ModelFile(std::string_view name) {
  return std::format("{}/{}.model", EARMARK_MODELS, name);
}

std::string Wav(Voice voice, double seconds, int take) {
  return EncodeWav(Speech(voice, seconds, take)).value();
}

std::string SilentWav() {
  return EncodeWav({.samples = std::vector<float>(80'000), .sample_rate_hz = 16'000}).value();
}

std::string EndToEnd::Start(std::optional<Process>& process, const Words& flags,
                            Words environment) {
  process.emplace(Command(EARMARK_SERVER, flags),
                  WithOwnPortAndStore(std::move(environment), store));
  const std::optional<std::string> listening = AwaitAddress(*process);
  if (!listening) throw std::runtime_error(process->ErrorsSoFar());
  return *listening;
}

void EndToEnd::StartServer(const Words& flags, Words environment) {
  reloads_ = 0;
  address = Start(server, flags, std::move(environment));
}

std::string EndToEnd::StartReplica(const Words& flags) { return Start(replica_, flags, {}); }

std::string EndToEnd::AddressOf(std::string_view listener) const {
  return TextAfter(std::format(R"("{}":")", listener), server->ErrorsSoFar());
}

void EndToEnd::Reload() {
  ASSERT_EQ(kill(server->id(), SIGHUP), 0);
  ASSERT_TRUE(server->AwaitErrors(R"("part":"models")", ++reloads_));
}

Outcome EndToEnd::RunServer(const Words& flags, Words environment) const {
  Process second(Command(EARMARK_SERVER, flags),
                 WithOwnPortAndStore(std::move(environment), store));
  return AwaitAddress(second) ? second.Stop(SIGKILL) : second.Wait();
}

Outcome EndToEnd::Earmark(const Words& arguments, const std::string& input) const {
  return Process(Command(EARMARK_CLIENT, arguments), {"EARMARK_SERVER=" + address}, input).Wait();
}

client::Client EndToEnd::Connect(const std::string& api_key) const {
  return client::Client({.server = address, .api_key = api_key});
}

std::string EndToEnd::File(const std::string& name, std::string_view contents) const {
  return folder.Write(name, contents);
}

std::string EndToEnd::Recording(Voice voice, double seconds, int take) const {
  return File(std::format("{}-{}-{}.wav", static_cast<int>(voice), seconds, take),
              Wav(voice, seconds, take));
}

void EndToEnd::EnrollAllison() const {
  ASSERT_THAT(Earmark({"enroll", "allison", Recording(Voice::kAllison, 30)}),
              Exits(kSuccess, "1 recording"));
}

std::string EndToEnd::StoreContents() const {
  return ReadFile(store).value() + ReadFile(store + "-wal").value_or("");
}

}  // namespace earmark
