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

}  // namespace

std::string DisplayName(const std::string& path) {
  return path == kStandardInput ? "standard input" : path;
}

std::unexpected<Error> FileError(const std::string& path, std::string_view problem) {
  return std::unexpected(Error{.code = absl::StatusCode::kInvalidArgument,
                               .message = std::format("{}: {}", DisplayName(path), problem)});
}

std::unexpected<Error> SystemError(const std::string& path, std::string_view verb) {
  return FileError(path,
                   std::format("cannot {} it: {}", verb, std::generic_category().message(errno)));
}

Result<File> OpenToRead(const std::string& path) {
  File file(path == kStandardInput ? fdopen(dup(STDIN_FILENO), "rb")
                                   : std::fopen(path.c_str(), "rb"));
  if (!file) return SystemError(path, "read");
  return file;
}

Result<std::string> ReadAll(const std::string& path) {
  const Result<File> file = OpenToRead(path);
  if (!file) return std::unexpected(file.error());
  std::string contents;
  std::array<char, 1 << 16> block{};
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file->get())) {
    if (contents.size() + count > kMaxMib << 20) {
      return FileError(path, std::format("it is over {} MiB; send a shorter recording", kMaxMib));
    }
    contents.append(block.data(), count);
  }
  if (std::ferror(file->get()) != 0) return SystemError(path, "read");
  return contents;
}

Result<void> WritePrivateFile(const std::string& path,
                              const std::function<Result<void>(std::FILE*)>& write) {
  // Renaming would replace a device or pipe instead of writing to it.
  if (std::error_code ignored; std::filesystem::is_other(path, ignored)) {
    return FileError(path, "it is not a regular file");
  }
  std::string draft = path + ".XXXXXX";
  const int descriptor = mkstemp(draft.data());  // With owner-only permissions.
  if (descriptor < 0) return SystemError(path, "write");
  const File file(fdopen(descriptor, "wb"));
  Result<void> outcome = file ? write(file.get()) : SystemError(path, "write");
  if (outcome && (std::fflush(file.get()) != 0 || fsync(descriptor) != 0 ||
                  std::rename(draft.c_str(), path.c_str()) != 0)) {
    outcome = SystemError(path, "write");
  }
  if (!outcome) std::remove(draft.c_str());
  return outcome;
}

Result<void> WritePrivateFile(const std::string& path, std::string_view contents) {
  return WritePrivateFile(path, [&](std::FILE* file) { return Put(contents, file, path); });
}

Result<void> Put(std::string_view text, std::FILE* file, const std::string& path) {
  if (std::fwrite(text.data(), 1, text.size(), file) == text.size()) return {};
  return SystemError(path, "write");
}

}  // namespace earmark::client
