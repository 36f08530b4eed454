// A tally as text.
#pragma once

#include <string>

#include "client/load/driver.h"

namespace earmark::client::load {

// One line, with no line break.
[[nodiscard]] std::string ToProgress(const Tally& tally, const Pace& pace);

[[nodiscard]] std::string ToText(const Tally& tally);
[[nodiscard]] std::string ToJson(const Tally& tally);

}  // namespace earmark::client::load
