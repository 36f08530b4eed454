#include "core/base/files.h"

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <memory>
#include <system_error>

#include <absl/strings/str_replace.h>
#include <fcntl.h>
#include <unistd.h>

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

absl::Status WriteFile(const std::filesystem::path& path, std::string_view contents,
                       Readers readers) {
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
  std::filesystem::remove(draft, cause);
  const int descriptor = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                              readers == Readers::kOwner ? 0600 : 0666);
  if (descriptor < 0) return Failure("write", path);
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(fdopen(descriptor, "wb"), std::fclose);
  if (file && std::fwrite(contents.data(), 1, contents.size(), file.get()) == contents.size() &&
      std::fflush(file.get()) == 0 && fsync(descriptor) == 0 &&
      std::rename(draft.c_str(), path.c_str()) == 0) {
    return absl::OkStatus();
  }
  const absl::Status failure = Failure("write", path);
  std::filesystem::remove(draft, cause);
  return failure;
}

}  // namespace earmark
