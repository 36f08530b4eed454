// Matchers and macros for absl::Status and absl::StatusOr.
#pragma once

#include <ostream>
#include <string>
#include <utility>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/base/status.h"

namespace earmark {

inline absl::Status StatusOf(const absl::Status& status) { return status; }

template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

MATCHER(IsOk, negation ? "is an error" : "is OK") {
  *result_listener << StatusOf(arg);
  return StatusOf(arg).ok();
}

MATCHER_P(HasReason, reason, "has the reason " + std::string(reason.name)) {
  *result_listener << StatusOf(arg);
  return StatusOf(arg).code() == reason.code && ReasonOf(StatusOf(arg)) == reason.name;
}

MATCHER_P(MessageContains, text, "is an error that says \"" + std::string(text) + '"') {
  *result_listener << StatusOf(arg);
  return !StatusOf(arg).ok() && MessageOf(StatusOf(arg)).contains(text);
}

// EXPECT_THAT(Decode({}), FailsWith(kEmptyAudio, "empty"));
inline auto FailsWith(Reason reason, std::string text) {
  return testing::AllOf(HasReason(reason), MessageContains(std::move(text)));
}

}  // namespace earmark

#define EXPECT_OK(...) EXPECT_THAT(::earmark::StatusOf(__VA_ARGS__), ::earmark::IsOk())
#define ASSERT_OK(...) ASSERT_THAT(::earmark::StatusOf(__VA_ARGS__), ::earmark::IsOk())

// ASSERT_OK_AND_ASSIGN(const Audio audio, Decode(bytes));
#define ASSERT_OK_AND_ASSIGN(target, ...) \
  EARMARK_ASSERT_OK_AND_ASSIGN(EARMARK_JOIN(result_, __LINE__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations.
#define EARMARK_ASSERT_OK_AND_ASSIGN(result, target, ...) \
  auto result = (__VA_ARGS__);                            \
  ASSERT_OK(result);                                      \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
