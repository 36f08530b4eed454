#pragma once

namespace earmark {

// Runs earmark-model, and returns its exit status: 0, or 2 after an error.
int RunCommandLine(int argc, const char* const* argv);

}  // namespace earmark
