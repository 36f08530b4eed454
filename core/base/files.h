#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/base/status.h"

namespace earmark {

inline constexpr Reason kFileError{absl::StatusCode::kFailedPrecondition, "FILE_ERROR"};

absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path);

// UTF-8 text as any editor saves it, without byte-order marks and with every line ended by '\n'.
absl::StatusOr<std::string> ReadTextFile(const std::filesystem::path& path);

enum class Readers : bool { kUsual, kOwner };

// Creates the folder if need be. A reader sees the old contents or the new, never a part.
absl::Status WriteFile(const std::filesystem::path& path, std::string_view contents,
                       Readers readers = Readers::kUsual);

}  // namespace earmark
