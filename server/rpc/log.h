// The server's log, on standard error. Audio and vectors never go here.
#pragma once

#include <cstdint>
#include <format>
#include <string_view>
#include <utility>

namespace earmark::server {

enum class LogLevel : std::uint8_t { kInfo, kWarning, kError };

void WriteLog(LogLevel level, std::string_view line);

template <typename... Args>
void Log(LogLevel level, std::format_string<Args...> format, Args&&... args) {
  WriteLog(level, std::format(format, std::forward<Args>(args)...));
}

}  // namespace earmark::server
