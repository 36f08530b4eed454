#include "core/data/sexes.h"

#include <algorithm>
#include <array>

#include <absl/strings/ascii.h>

#include "core/data/list_file.h"

namespace earmark {

absl::StatusOr<std::map<std::string, char>> ReadSexes(const std::filesystem::path& directory) {
  constexpr std::array<std::string_view, 4> kWords = {"m", "f", "male", "female"};
  std::map<std::string, char> sexes;
  RETURN_IF_ERROR(ForEachLine(directory / "spk2gender", [&](const ListLine& line) {
    const std::string sex = absl::AsciiStrToLower(std::string(line.fields.back()));
    if (line.fields.size() < 2 || !std::ranges::contains(kWords, sex))
      return Error(kInvalidDataSet, "it must be a speaker, and then m or f");
    sexes.emplace(line.Between(0, line.fields.size() - 1), sex.front());
    return absl::OkStatus();
  }));
  return sexes;
}

}  // namespace earmark
