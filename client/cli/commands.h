#pragma once

#include "client/cli/arguments.h"

namespace earmark::client {

// Runs the command. Its result goes to standard output, and everything else to standard error.
ExitStatus Run(const Arguments& arguments);

}  // namespace earmark::client
