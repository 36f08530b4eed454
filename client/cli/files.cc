#include "client/cli/files.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <format>
#include <memory>
#include <system_error>

#include <unistd.h>

namespace earmark::client {
namespace {

// The most that a server can be set to take.
constexpr std::size_t kMaxMib = 256;

using File = std::unique_ptr<std::FILE, decltype([](std::FILE* file) { std::fclose(file); })>;

std::unexpected<Error> SystemError(const std::string& path, std::string_view verb) {
  return FileError(path,
                   std::format("cannot {} it: {}", verb, std::generic_category().message(errno)));
}

}  // namespace

std::string DisplayName(const std::string& path) {
  return path == kStandardInput ? "standard input" : path;
}

std::unexpected<Error> FileError(const std::string& path, std::string_view problem) {
  return std::unexpected(Error{.code = absl::StatusCode::kInvalidArgument,
                               .message = std::format("{}: {}", DisplayName(path), problem)});
}

Result<std::string> ReadAll(const std::string& path) {
  const File file(path == kStandardInput ? fdopen(dup(STDIN_FILENO), "rb")
                                         : std::fopen(path.c_str(), "rb"));
  if (!file) return SystemError(path, "read");
  std::string contents;
  std::array<char, 1 << 16> block{};
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
    if (contents.size() + count > kMaxMib << 20) {
      return FileError(path, std::format("it is over {} MiB; send a shorter recording", kMaxMib));
    }
    contents.append(block.data(), count);
  }
  if (std::ferror(file.get()) != 0) return SystemError(path, "read");
  return contents;
}

Result<void> WritePrivateFile(const std::string& path, std::string_view contents) {
  // Renaming would replace a device or pipe instead of writing to it.
  if (std::error_code ignored; std::filesystem::is_other(path, ignored)) {
    return FileError(path, "it is not a regular file");
  }
  std::string draft = path + ".XXXXXX";
  const int descriptor = mkstemp(draft.data());  // With owner-only permissions.
  if (descriptor < 0) return SystemError(path, "write");
  const File file(fdopen(descriptor, "wb"));
  if (file && std::fwrite(contents.data(), 1, contents.size(), file.get()) == contents.size() &&
      std::fflush(file.get()) == 0 && std::rename(draft.c_str(), path.c_str()) == 0) {
    return {};
  }
  const std::unexpected<Error> failure = SystemError(path, "write");
  std::remove(draft.c_str());
  return failure;
}

}  // namespace earmark::client
