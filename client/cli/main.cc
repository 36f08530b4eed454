#include <utility>

#include "client/cli/arguments.h"
#include "client/cli/commands.h"

int main(int argc, char** argv) {
  const auto arguments = earmark::client::ParseArguments(argc, argv);
  return std::to_underlying(arguments ? earmark::client::Run(*arguments) : arguments.error());
}
