// Keeps the results of long work on disk, so that they take no memory and outlive an interruption.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace earmark {

// Numbered records that are only ever appended. Const methods are thread-safe. Trouble with the
// disk throws std::system_error, since it ends the whole job.
class Journal {
 public:
  // Takes up the records of an earlier run, as far as they are whole. With an empty path, the file
  // is a temporary one.
  explicit Journal(const std::filesystem::path& file);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal();

  void Append(std::string_view record);
  // Makes the records that are missing before number `count`, on all cores.
  void Fill(const std::string& stage, std::size_t count,
            const std::function<std::string(std::size_t)>& make);

  [[nodiscard]] std::size_t size() const { return starts_.size() - 1; }
  [[nodiscard]] std::size_t LengthOf(std::size_t record) const;
  // At most `count` of its bytes, from `first` on.
  [[nodiscard]] std::string Read(std::size_t record, std::size_t first = 0,
                                 std::size_t count = SIZE_MAX) const;

 private:
  struct Header {
    std::uint64_t length;
    std::uint64_t checksum;
  };

  [[nodiscard]] std::string ReadAt(std::size_t offset, std::size_t count) const;
  void Check(bool succeeded) const;

  const std::filesystem::path place_;
  const int descriptor_;
  std::vector<std::size_t> starts_ = {0};
};

}  // namespace earmark
