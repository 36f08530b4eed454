#include "tests/end_to_end/process.h"

#include <chrono>
#include <ranges>
#include <system_error>
#include <thread>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/files.h"

namespace earmark {
namespace {

std::vector<char*> NullTerminated(Words& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

}  // namespace

Process::Process(Words command, Words environment, const std::filesystem::path& input) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, input.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, streams_.Write("out", "").c_str(),
                                   O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, streams_.Write("err", "").c_str(),
                                   O_WRONLY, 0);
  const int error =
      posix_spawnp(&id_, command.front().c_str(), &files, nullptr, NullTerminated(command).data(),
                   NullTerminated(environment).data());
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error(error, std::generic_category(), command.front());
}

Process::~Process() { Stop(SIGKILL); }

bool Process::IsRunning() {
  Reap(WNOHANG);
  return !status_;
}

std::string Process::ErrorsSoFar() const { return ReadFile(streams_.path() / "err").value(); }

bool Process::AwaitErrors(std::string_view text, int times) {
  for (; IsRunning(); std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
    const std::string errors = ErrorsSoFar();
    const auto pieces = std::ranges::distance(std::views::split(errors, text));
    if (pieces > times && errors.ends_with('\n')) return true;
  }
  return false;
}

Outcome Process::Wait() {
  Reap(0);
  return {.status = status_.value_or(-1),
          .out = ReadFile(streams_.path() / "out").value(),
          .err = ErrorsSoFar()};
}

Outcome Process::Stop(int signal) {
  if (IsRunning()) kill(id_, signal);
  return Wait();
}

void Process::Reap(int wait_options) {
  if (int status = 0; !status_ && waitpid(id_, &status, wait_options) == id_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
}

}  // namespace earmark
