#include "core/data/sexes.h"

#include <algorithm>
#include <array>

#include <absl/strings/ascii.h>

#include "core/data/list_file.h"

namespace earmark {

absl::StatusOr<std::map<std::string, Sex>> ReadSexes(const std::filesystem::path& directory) {
  constexpr std::array<std::string_view, 4> kWords = {"m", "f", "male", "female"};
  std::map<std::string, Sex> sexes;
  RETURN_IF_ERROR(ForEachLine(directory / "spk2gender", [&](const ListLine& line) {
    const std::string sex = absl::AsciiStrToLower(std::string(line.fields.back()));
    if (line.fields.size() < 2 || !std::ranges::contains(kWords, sex))
      return Error(kInvalidDataSet, "it must be a speaker, and then m or f");
    const auto [entry, is_new] = sexes.emplace(line.Between(0, line.fields.size() - 1),
                                               sex.front() == 'm' ? Sex::kMale : Sex::kFemale);
    return is_new ? absl::OkStatus() : Error(kInvalidDataSet, "{:?} is listed twice", entry->first);
  }));
  return sexes;
}

absl::StatusOr<SpeakerFilter> SpeakersOf(Sex sex, const std::filesystem::path& directory) {
  if (sex == Sex::kEither) return [](const std::string&) { return true; };
  ASSIGN_OR_RETURN(auto sexes, ReadSexes(directory));
  std::erase_if(sexes, [&](const auto& entry) { return entry.second != sex; });
  if (sexes.empty()) return Error(kTooLittleData, "spk2gender has no speaker of that sex");
  return [sexes = std::move(sexes)](const std::string& speaker) { return sexes.contains(speaker); };
}

}  // namespace earmark
