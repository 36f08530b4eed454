#include "core/base/status.h"

#include <absl/strings/cord.h>

namespace earmark {
namespace {

constexpr const char* kReasonKey = "earmark/reason";

}  // namespace

absl::Status MakeError(Reason reason, std::string_view message) {
  absl::Status status(reason.code, {message.data(), message.size()});
  status.SetPayload(kReasonKey, absl::Cord(std::string(reason.name)));
  return status;
}

absl::Status MakeError(Reason reason, std::string_view format, std::format_args args) {
  return MakeError(reason, std::vformat(format, args));
}

std::string ReasonOf(const absl::Status& status) {
  return std::string(status.GetPayload(kReasonKey).value_or(absl::Cord()));
}

std::string_view MessageOf(const absl::Status& status) {
  return {status.message().data(), status.message().size()};
}

absl::Status InContext(std::string_view context, const absl::Status& status) {
  if (status.ok()) return status;
  const std::string reason = ReasonOf(status);
  return Error({.code = status.code(), .name = reason}, "{}: {}", context, MessageOf(status));
}

}  // namespace earmark
