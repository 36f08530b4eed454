// Errors that say what kind they are, for programs, and what to do, for people.
#pragma once

#include <format>
#include <string>
#include <string_view>
#include <utility>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

namespace earmark {

// A kind of error. The name is stable and reaches clients as the reason of an ErrorInfo.
struct Reason {
  absl::StatusCode code;
  std::string_view name;
};

[[nodiscard]] absl::Status MakeError(Reason reason, std::string_view message);

// Out of line, which spares every caller's file the compilation of std::format.
[[nodiscard]] absl::Status MakeError(Reason reason, std::string_view format, std::format_args args);

template <typename... Args>
[[nodiscard]] absl::Status Error(Reason reason, std::format_string<Args...> format,
                                 Args&&... args) {
  return MakeError(reason, format.get(), std::make_format_args(args...));
}

// The name of the Reason that `status` was made with, or "" if it has none.
[[nodiscard]] std::string ReasonOf(const absl::Status& status);

// The message as a standard view; std::format prints Abseil's own as a list of characters.
[[nodiscard]] std::string_view MessageOf(const absl::Status& status);

// The same error, its message now "<context>: <message>". An OK status stays OK.
[[nodiscard]] absl::Status InContext(std::string_view context, const absl::Status& status);

template <typename T>
[[nodiscard]] absl::StatusOr<T> InContext(std::string_view context, absl::StatusOr<T> result) {
  if (!result.ok()) return InContext(context, result.status());
  return result;
}

// A setting or request field that breaks its rule.
inline constexpr Reason kInvalidOption{absl::StatusCode::kInvalidArgument, "INVALID_OPTION"};
// A fit that its data cannot support.
inline constexpr Reason kTooLittleData{absl::StatusCode::kFailedPrecondition, "TOO_LITTLE_DATA"};

}  // namespace earmark

#define RETURN_IF_ERROR(expression)                                            \
  do {                                                                         \
    if (absl::Status failure_ = (expression); !failure_.ok()) return failure_; \
  } while (false)

// ASSIGN_OR_RETURN(const Audio audio, Decode(bytes));
#define ASSIGN_OR_RETURN(target, ...) \
  EARMARK_ASSIGN_OR_RETURN(EARMARK_JOIN(result_, __LINE__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations.
#define EARMARK_ASSIGN_OR_RETURN(result, target, ...)  \
  auto result = (__VA_ARGS__);                         \
  if (!result.ok()) return std::move(result).status(); \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define EARMARK_JOIN(a, b) EARMARK_JOIN_EXPANDED(a, b)
#define EARMARK_JOIN_EXPANDED(a, b) a##b
