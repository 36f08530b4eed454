#pragma once

#include <string>
#include <string_view>

#include "client/client.h"

namespace earmark::client {

inline constexpr std::string_view kStandardInput = "-";

// How to call `path` in a message.
std::string DisplayName(const std::string& path);

// An error that is the fault of the file at `path`.
std::unexpected<Error> FileError(const std::string& path, std::string_view problem);

// Reads a file, a pipe or standard input to its end.
Result<std::string> ReadAll(const std::string& path);

// Writes a file that only its owner can read. A failure leaves any earlier file as it was.
Result<void> WritePrivateFile(const std::string& path, std::string_view contents);

}  // namespace earmark::client
