#pragma once

#include "core/base/status.h"
#include "server/cli/flags.h"

namespace earmark::server {

// Puts the server together, and runs it until SIGTERM or SIGINT. No thread may have been started.
absl::Status Serve(const Flags& flags);

}  // namespace earmark::server
