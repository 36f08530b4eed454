#include "tests/support/folders.h"

#include <cerrno>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <system_error>

#include "core/base/files.h"

namespace earmark {

std::filesystem::path SharedFolder() { return EARMARK_SHARED_FOLDER; }

TemporaryFolder::TemporaryFolder() {
  std::string name = std::filesystem::temp_directory_path() / "earmark-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path TemporaryFolder::Write(const std::filesystem::path& name,
                                             std::string_view contents) const {
  std::filesystem::path file = path_ / name;
  const absl::Status status = WriteFile(file, contents);
  if (!status.ok()) throw std::runtime_error(status.ToString());
  return file;
}

}  // namespace earmark
