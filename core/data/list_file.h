// The text lists of a data set: one record a line, its fields separated by white space.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string_view>
#include <vector>

#include "core/base/status.h"

namespace earmark {

inline constexpr Reason kInvalidDataSet{absl::StatusCode::kInvalidArgument, "INVALID_DATA_SET"};

struct ListLine {
  std::vector<std::string_view> fields;  // At least one. They point into the line itself.

  // The line from field `first` on, with the spaces between the fields as they were.
  [[nodiscard]] std::string_view From(std::size_t first) const {
    return Between(first, fields.size());
  }
  // The same, up to but without field `end`.
  [[nodiscard]] std::string_view Between(std::size_t first, std::size_t end) const {
    return {fields[first].begin(), fields[end - 1].end()};
  }
};

// Calls `read` for each line that is not blank. Its first error is returned with the file's name
// and the line's number. A list with no such line is an error too.
absl::Status ForEachLine(const std::filesystem::path& file,
                         const std::function<absl::Status(const ListLine&)>& read);

}  // namespace earmark
