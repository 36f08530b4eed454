#pragma once

#include "client/cli/arguments.h"

namespace earmark::client {

// Says on standard error what went wrong, in the command line's terms, and what to do next.
ExitStatus Fail(const Error& error, const Arguments& arguments);

}  // namespace earmark::client
