// The server's log: a JSON object a line, on standard error. Audio, vectors and keys never go here.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <variant>

namespace earmark::server {

enum class LogLevel : std::uint8_t { kInfo, kWarning, kError };

// An empty text or list is left out.
struct LogField {
  std::string_view name;
  std::variant<std::string_view, int, double, std::span<const std::string>> value;
};

void Log(LogLevel level, std::string_view message, std::initializer_list<LogField> fields = {});

}  // namespace earmark::server
