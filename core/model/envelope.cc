#include "core/model/envelope.h"

#include <charconv>

#include <absl/strings/escaping.h>

#include "core/base/digest.h"

namespace earmark {
namespace {

// Removes the first line from `text`, and returns it.
std::string_view TakeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

}  // namespace

std::string Seal(const FileKind& kind, std::string_view payload) {
  return std::format("{} {}\n{}\n", kind.name, kind.version, Sha256(payload)).append(payload);
}

absl::StatusOr<std::string_view> Unseal(const FileKind& kind, std::string_view file) {
  const std::string_view title = TakeLine(file);
  int version = 0;
  if (!title.starts_with(std::format("{} ", kind.name)) ||
      std::from_chars(title.begin() + kind.name.size() + 1, title.end(), version).ec !=
          std::errc()) {
    return Error(kind.failure, "not an {} file", kind.name);
  }
  if (version != kind.version) {
    return Error(kind.failure, "the file has format version {}, and this release reads {}", version,
                 kind.version);
  }
  if (const std::string_view checksum = TakeLine(file); checksum != Sha256(file)) {
    return Error(kind.failure, "the file is damaged or cut off: its checksum does not match");
  }
  return file;
}

std::string Sha256(std::string_view bytes) { return absl::BytesToHexString(Digest(bytes)); }

}  // namespace earmark
