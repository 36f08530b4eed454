#include "core/data/trials.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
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

enum class LabelPlace : std::uint8_t { kNone, kFirst, kLast };

// Ids may look like labels, so it takes every line to tell. Where they may hold spaces, the number
// of fields says nothing.
absl::StatusOr<LabelPlace> FindLabels(const std::filesystem::path& file, bool spaced_ids) {
  std::size_t width = 0;
  bool first = true;
  bool last = true;
  RETURN_IF_ERROR(ForEachLine(file, [&](const ListLine& line) {
    if (width == 0) width = line.fields.size();
    if (line.fields.size() < 2 || (!spaced_ids && (line.fields.size() != width || width > 3))) {
      return Error(kInvalidDataSet,
                   "expected two ids, with a label on every line or on none, but found {:?}",
                   line.From(0));
    }
    first = first && line.fields.size() > 2 && ParseLabel(line.fields.front()).has_value();
    last = last && line.fields.size() > 2 && ParseLabel(line.fields.back()).has_value();
    if (!spaced_ids && width == 3 && !first && !last) {
      return Error(kInvalidDataSet,
                   "expected a label (target, nontarget, 1 or 0), first on every line or last on "
                   "every line, but found {:?}",
                   line.From(0));
    }
    return absl::OkStatus();
  }));
  if (last) return LabelPlace::kLast;
  return first ? LabelPlace::kFirst : LabelPlace::kNone;
}

using IdTest = std::function<bool(std::string_view)>;

// The two ids part at the one space that leaves both known.
absl::StatusOr<Trial> ParseTrial(const ListLine& line, LabelPlace label, const IdTest& is_known) {
  const std::size_t first = label == LabelPlace::kFirst ? 1 : 0;
  const std::size_t end = line.fields.size() - (label == LabelPlace::kLast ? 1 : 0);
  std::vector<Trial> readings;
  std::string_view unknown = line.fields[first];
  for (std::size_t split = first + 1; split < end; ++split) {
    const std::string_view enrolment = line.Between(first, split);
    const std::string_view test = line.Between(split, end);
    if (!is_known(enrolment)) continue;
    if (is_known(test)) readings.emplace_back(std::string(enrolment), std::string(test));
    unknown = test;
  }
  if (readings.empty()) return Error(kInvalidDataSet, "{:?} is not in the data set", unknown);
  if (readings.size() > 1)
    return Error(kInvalidDataSet, "{:?} can be read as two ids in more than one way", line.From(0));
  if (label != LabelPlace::kNone)
    readings[0].is_target = ParseLabel(first == 1 ? line.fields.front() : line.fields.back());
  return std::move(readings[0]);
}

absl::StatusOr<std::vector<Trial>> ReadKnownTrials(const std::filesystem::path& file,
                                                   const IdTest& is_known, bool spaced_ids) {
  ASSIGN_OR_RETURN(const LabelPlace label, FindLabels(file, spaced_ids));
  std::vector<Trial> trials;
  std::unordered_set<std::string> seen;
  RETURN_IF_ERROR(ForEachLine(file, [&](const ListLine& line) -> absl::Status {
    ASSIGN_OR_RETURN(Trial trial, ParseTrial(line, label, is_known));
    if (!seen.insert(std::format("{}\n{}", trial.enrolment, trial.test)).second) {
      return Error(kInvalidDataSet, "the trial of {:?} and {:?} is listed twice", trial.enrolment,
                   trial.test);
    }
    trials.push_back(std::move(trial));
    return absl::OkStatus();
  }));
  return trials;
}

}  // namespace

absl::StatusOr<std::vector<Trial>> ReadTrials(const std::filesystem::path& file,
                                              std::span<const Utterance> utterances) {
  const std::unordered_set<std::string_view> ids(
      std::from_range, utterances | std::views::transform(&Utterance::id));
  const bool spaced =
      std::ranges::any_of(ids, [](std::string_view id) { return id.contains(' '); });
  return ReadKnownTrials(file, [&](std::string_view id) { return ids.contains(id); }, spaced);
}

}  // namespace earmark
