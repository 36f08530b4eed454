// The wrapping of a stored file: a line with its kind and format version, a line with the SHA-256
// of the rest, and the rest.
#pragma once

#include <string>
#include <string_view>

#include "core/base/status.h"

namespace earmark {

struct FileKind {
  std::string_view name;
  int version;
  // What is reported of a file that is not a sound one of this kind.
  Reason failure;
};

[[nodiscard]] std::string Seal(const FileKind& kind, std::string_view payload);

// The payload, as a view into `file`.
absl::StatusOr<std::string_view> Unseal(const FileKind& kind, std::string_view file);

// In lower-case hexadecimal.
[[nodiscard]] std::string Sha256(std::string_view bytes);

}  // namespace earmark
