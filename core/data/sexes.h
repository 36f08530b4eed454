#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>

#include "core/base/sex.h"
#include "core/base/status.h"

namespace earmark {

// The sex of each speaker in a data directory's spk2gender.
absl::StatusOr<std::map<std::string, Sex>> ReadSexes(const std::filesystem::path& directory);

using SpeakerFilter = std::function<bool(const std::string&)>;

// With Sex::kEither it passes everyone, and needs no spk2gender.
absl::StatusOr<SpeakerFilter> SpeakersOf(Sex sex, const std::filesystem::path& directory);

}  // namespace earmark
