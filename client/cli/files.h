#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "client/client.h"

namespace earmark::client {

inline constexpr std::string_view kStandardInput = "-";

// How to call `path` in a message.
std::string DisplayName(const std::string& path);

// An error that is the fault of the file at `path`.
std::unexpected<Error> FileError(const std::string& path, std::string_view problem);

// A failure of the system call that has just tried to `verb` the file.
std::unexpected<Error> SystemError(const std::string& path, std::string_view verb);

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

// A file, a pipe or standard input.
Result<File> OpenToRead(const std::string& path);

// Reads a file, a pipe or standard input to its end.
Result<std::string> ReadAll(const std::string& path);

// Writes a file that only its owner can read. A failure leaves any earlier file as it was.
Result<void> WritePrivateFile(const std::string& path,
                              const std::function<Result<void>(std::FILE*)>& write);
Result<void> WritePrivateFile(const std::string& path, std::string_view contents);

// `path` names the file in an error.
Result<void> Put(std::string_view text, std::FILE* file, const std::string& path);

}  // namespace earmark::client
