#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "core/base/status.h"

namespace earmark {

// 'm' or 'f' for each speaker in a data directory's spk2gender.
absl::StatusOr<std::map<std::string, char>> ReadSexes(const std::filesystem::path& directory);

}  // namespace earmark
