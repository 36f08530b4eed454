#include "core/base/files.h"

#include <cerrno>
#include <fstream>
#include <system_error>

#include <absl/strings/str_replace.h>

namespace earmark {
namespace {

absl::Status Failure(std::string_view verb, const std::filesystem::path& path,
                     std::error_code cause = {errno, std::generic_category()}) {
  return Error(kFileError, "cannot {} {}: {}", verb, path.string(), cause.message());
}

}  // namespace

absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path) {
  std::error_code cause;
  const std::uintmax_t size = std::filesystem::file_size(path, cause);
  if (cause) return Failure("read", path, cause);
  std::ifstream file(path, std::ios::binary);
  std::string contents;
  contents.resize_and_overwrite(size, [&](char* data, std::size_t count) {
    return file.read(data, static_cast<std::streamsize>(count)).gcount();
  });
  if (!file) return Failure("read", path);
  return contents;
}

absl::StatusOr<std::string> ReadTextFile(const std::filesystem::path& path) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
  if (text.contains('\0')) {
    return Error(kFileError, "{} is not UTF-8 text; save it as that", path.string());
  }
  // Files that were joined have a byte-order mark at the start of each part.
  return absl::StrReplaceAll(text, {{"\xEF\xBB\xBF", ""}, {"\r\n", "\n"}, {"\r", "\n"}});
}

absl::Status WriteFile(const std::filesystem::path& path, std::string_view contents) {
  std::error_code cause;
  // The rename below would put a file in the place of a pipe or a device, even of /dev/null.
  if (const auto status = std::filesystem::status(path, cause);
      exists(status) && !is_regular_file(status)) {
    return Error(kFileError, "cannot write {}: it is not a regular file", path.string());
  }
  cause.clear();
  if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path(), cause);
  if (cause) return Failure("write", path, cause);
  const std::filesystem::path draft = path.string() + ".partial";
  std::ofstream file(draft, std::ios::binary);
  file << contents;
  file.close();
  if (!file) return Failure("write", path);
  std::filesystem::rename(draft, path, cause);
  return cause ? Failure("write", path, cause) : absl::OkStatus();
}

}  // namespace earmark
