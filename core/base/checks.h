// Rules that settings share. Each message names the field, its value and the rule.
#pragma once

#include <algorithm>
#include <string_view>

#include "core/base/status.h"

namespace earmark {

// NaN is outside every range.
inline absl::Status CheckRange(Reason reason, std::string_view field, double value, double lowest,
                               double highest) {
  if (value >= lowest && value <= highest) return absl::OkStatus();
  return Error(reason, "{} is {:g}, and must be from {:g} to {:g}", field, value, lowest, highest);
}

// The name of a model or a noise model, which is safe in a file name, a log line or a label.
inline absl::Status CheckName(Reason reason, std::string_view field, std::string_view name) {
  constexpr std::size_t kLongest = 64;
  constexpr std::string_view kAllowed =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";
  if (!name.empty() && name.size() <= kLongest &&
      name.find_first_not_of(kAllowed) == std::string_view::npos) {
    return absl::OkStatus();
  }
  return Error(reason, "{} is {:.80?}, and must be 1 to {} ASCII letters, digits, '-', '_' or '.'",
               field, name, kLongest);
}

}  // namespace earmark
