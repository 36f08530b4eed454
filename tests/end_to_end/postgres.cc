#include "tests/end_to_end/postgres.h"

#include <stdexcept>

#include <unistd.h>

namespace earmark {
namespace {

// PostgreSQL refuses to run as root. It is also told to end if the test does.
Words Command(const std::string& program, const Words& arguments) {
  Words command{"setpriv", "--pdeathsig=QUIT"};
  if (geteuid() == 0) {
    command.append_range(Words{"--reuid=nobody", "--regid=nogroup", "--clear-groups"});
  }
  command.push_back(EARMARK_POSTGRES_BIN "/" + program);
  command.append_range(arguments);
  return command;
}

void Run(const Words& command) {
  if (const Outcome outcome = Process(command).Wait(); outcome.status != 0) {
    throw std::runtime_error(outcome.err);
  }
}

}  // namespace

PrivatePostgres::PrivatePostgres() {
  if (geteuid() == 0) Run({"chown", "nobody", folder_.path()});
  Run(Command("initdb", {"--pgdata", folder_.path() / "data", "--username=earmark", "--auth=trust",
                         "--encoding=UTF8", "--no-sync"}));
  Start();
}

void PrivatePostgres::Start() {
  server_.emplace(
      Command("postgres", {"-D", folder_.path() / "data", "-k", folder_.path(), "-h", ""}));
  if (!server_->AwaitErrors("ready to accept connections")) {
    throw std::runtime_error(server_->ErrorsSoFar());
  }
}

void PrivatePostgres::Crash() { server_->Stop(SIGQUIT); }

std::string PrivatePostgres::url() const {
  return "postgresql://earmark@/postgres?host=" + folder_.path().string();
}

}  // namespace earmark
