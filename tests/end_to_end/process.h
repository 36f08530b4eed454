#pragma once

#include <csignal>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/folders.h"

namespace earmark {

using Words = std::vector<std::string>;

// How a program ended.
struct Outcome {
  int status = 0;  // 128 and above for a signal, as in a shell.
  std::string out;
  std::string err;
};

// A running program, which sees only the given "NAME=value" variables. Destruction kills it.
class Process {
 public:
  explicit Process(Words command, Words environment = {},
                   const std::filesystem::path& input = "/dev/null");
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] bool IsRunning();
  [[nodiscard]] std::string ErrorsSoFar() const;
  // Waits until standard error has said `text` so many times. False if the program ends first.
  [[nodiscard]] bool AwaitErrors(std::string_view text, int times = 1);
  [[nodiscard]] pid_t id() const { return id_; }
  Outcome Wait();
  Outcome Stop(int signal);

 private:
  void Reap(int wait_options);

  const TemporaryFolder streams_;
  pid_t id_ = 0;
  std::optional<int> status_;
};

}  // namespace earmark
