#include "core/data/command.h"

#include <array>
#include <atomic>
#include <cstdio>

#include "core/base/files.h"
#include "core/data/list_file.h"

namespace earmark {
namespace {

constinit std::atomic<bool> commands_allowed = false;

}  // namespace

void AllowCommands() { commands_allowed = true; }

absl::Status CheckCommandsAllowed(std::string_view command) {
  if (commands_allowed) return absl::OkStatus();
  return Error(kInvalidDataSet,
               "{:?} is a command; list a file, or pass --allow-commands if you trust the list",
               command);
}

absl::StatusOr<std::string> OutputOf(const std::string& command) {
  constexpr std::size_t kMostBytes = 1UZ << 31;
  RETURN_IF_ERROR(CheckCommandsAllowed(command));
  // NOLINTNEXTLINE(bugprone-command-processor): that is what the user has allowed.
  std::FILE* pipe = popen(command.c_str(), "re");
  if (pipe == nullptr) return Error(kFileError, "cannot run {:?}", command);
  std::string output;
  std::array<char, 1 << 16> block{};
  while (output.size() < kMostBytes && std::feof(pipe) == 0 && std::ferror(pipe) == 0) {
    output.append(block.data(), std::fread(block.data(), 1, block.size(), pipe));
  }
  if (pclose(pipe) == 0) return output;
  return Error(kFileError, "{:?} failed, or printed over 2 GiB", command);
}

}  // namespace earmark
