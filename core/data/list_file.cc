#include "core/data/list_file.h"

#include <format>
#include <string>

#include <absl/strings/str_split.h>

#include "core/base/files.h"

namespace earmark {

absl::Status ForEachLine(const std::filesystem::path& file,
                         const std::function<absl::Status(const ListLine&)>& read) {
  ASSIGN_OR_RETURN(const std::string text, ReadTextFile(file));
  ListLine line;
  std::size_t number = 0;
  bool any = false;
  for (const absl::string_view row : absl::StrSplit(text, '\n')) {
    ++number;
    line.fields.clear();
    for (const absl::string_view field :
         absl::StrSplit(row, absl::ByAnyChar(" \t"), absl::SkipEmpty())) {
      line.fields.emplace_back(field.data(), field.size());
    }
    if (line.fields.empty()) continue;
    any = true;
    if (const absl::Status status = read(line); !status.ok()) {
      return InContext(std::format("{}:{}", file.string(), number), status);
    }
  }
  return any ? absl::OkStatus() : Error(kInvalidDataSet, "{} is empty", file.string());
}

}  // namespace earmark
