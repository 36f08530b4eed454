#pragma once

#include <filesystem>
#include <string_view>

namespace earmark {

// ../shared, beside the source tree. A test that reads it starts with SKIP_WITHOUT_SHARED().
[[nodiscard]] std::filesystem::path SharedFolder();

// A new, empty folder that is removed with its contents.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  // Writes a file, with any folders above it, and returns its path. Throws if it cannot.
  // NOLINTNEXTLINE(modernize-use-nodiscard): the path is only a convenience.
  std::filesystem::path Write(const std::filesystem::path& name, std::string_view contents) const;

 private:
  std::filesystem::path path_;
};

}  // namespace earmark

#define SKIP_WITHOUT_SHARED()                              \
  if (!std::filesystem::exists(::earmark::SharedFolder())) \
  GTEST_SKIP() << "needs " << ::earmark::SharedFolder()
