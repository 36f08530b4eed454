// The commands that a wav.scp may have in place of files. A list is data, and often somebody
// else's, so none is run until the user has said so.
#pragma once

#include <string>

#include "core/base/status.h"

namespace earmark {

// For the rest of the process.
void AllowCommands();
absl::Status CheckCommandsAllowed(std::string_view command);

// What the shell prints for it, in the current folder.
absl::StatusOr<std::string> OutputOf(const std::string& command);

}  // namespace earmark
