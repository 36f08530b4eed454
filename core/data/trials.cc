#include "core/data/trials.h"

#include <cstddef>
#include <format>
#include <functional>
#include <ranges>
#include <string_view>
#include <unordered_set>

#include <absl/strings/ascii.h>

#include "core/data/list_file.h"

namespace earmark {
namespace {

std::optional<bool> ParseLabel(std::string_view field) {
  const std::string label = absl::AsciiStrToLower({field.data(), field.size()});
  if (label == "target" || label == "tgt" || label == "true" || label == "1") return true;
  if (label == "nontarget" || label == "non-target" || label == "imp" || label == "false" ||
      label == "0") {
    return false;
  }
  return std::nullopt;
}

// Which field is the label, if any. Ids may look like labels, so it takes every line to tell.
absl::StatusOr<std::optional<std::size_t>> FindLabelField(const std::filesystem::path& file) {
  std::size_t width = 0;
  bool first = true;
  bool last = true;
  RETURN_IF_ERROR(ForEachLine(file, [&](const ListLine& line) {
    if (width == 0) width = line.fields.size();
    if (line.fields.size() != width || width < 2 || width > 3) {
      return Error(kInvalidDataSet,
                   "expected two ids, with a label on every line or on none, but found {:?}",
                   line.From(0));
    }
    first = first && ParseLabel(line.fields.front()).has_value();
    last = last && ParseLabel(line.fields.back()).has_value();
    if (width == 3 && !first && !last) {
      return Error(kInvalidDataSet,
                   "expected a label (target, nontarget, 1 or 0), first on every line or last on "
                   "every line, but found {:?}",
                   line.From(0));
    }
    return absl::OkStatus();
  }));
  if (width == 2) return std::optional<std::size_t>();
  return std::optional<std::size_t>(last ? 2 : 0);
}

absl::StatusOr<std::vector<Trial>> ReadKnownTrials(
    const std::filesystem::path& file, const std::function<bool(std::string_view)>& is_known) {
  ASSIGN_OR_RETURN(const std::optional<std::size_t> label, FindLabelField(file));
  const std::size_t enrolment_field = label == 0 ? 1 : 0;
  std::vector<Trial> trials;
  std::unordered_set<std::string> seen;
  RETURN_IF_ERROR(ForEachLine(file, [&](const ListLine& line) {
    const std::string_view enrolment = line.fields[enrolment_field];
    const std::string_view test = line.fields[enrolment_field + 1];
    for (const std::string_view id : {enrolment, test}) {
      if (!is_known(id)) return Error(kInvalidDataSet, "{:?} is not in the data set", id);
    }
    if (!seen.insert(std::format("{} {}", enrolment, test)).second) {
      return Error(kInvalidDataSet, "the trial of {:?} and {:?} is listed twice", enrolment, test);
    }
    trials.emplace_back(std::string(enrolment), std::string(test),
                        label ? ParseLabel(line.fields[*label]) : std::nullopt);
    return absl::OkStatus();
  }));
  return trials;
}

}  // namespace

absl::StatusOr<std::vector<Trial>> ReadTrials(const std::filesystem::path& file) {
  return ReadKnownTrials(file, [](std::string_view) { return true; });
}

absl::StatusOr<std::vector<Trial>> ReadTrials(const std::filesystem::path& file,
                                              std::span<const Utterance> utterances) {
  const std::unordered_set<std::string_view> ids(
      std::from_range, utterances | std::views::transform(&Utterance::id));
  return ReadKnownTrials(file, [&](std::string_view id) { return ids.contains(id); });
}

}  // namespace earmark
