#include "core/data/list_file.h"

#include <format>
#include <string>

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include "core/base/files.h"

namespace earmark {

absl::Status ForEachLine(const std::filesystem::path& file,
                         const std::function<absl::Status(const ListLine&)>& read) {
  ASSIGN_OR_RETURN(std::string text, ReadFile(file));
  if (text.contains('\0')) {
    return Error(kInvalidDataSet, "{} is not UTF-8 text; save it as that", file.string());
  }
  // Lists that were joined have a byte-order mark at the start of each part.
  absl::StrReplaceAll({{"\xEF\xBB\xBF", ""}, {"\r\n", "\n"}, {"\r", "\n"}}, &text);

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
