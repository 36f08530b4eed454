#include "core/cli/command_line.h"

int main(int argc, char** argv) { return earmark::RunCommandLine(argc, argv); }
