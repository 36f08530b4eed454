#include <cstdlib>
#include <filesystem>
#include <iostream>

#include <sys/stat.h>
#include <unistd.h>

#include "server/auth/keyring.h"
#include "server/base/log.h"
#include "server/cli/serve.h"

namespace earmark::server {
namespace {

int AddKey(const Flags& flags) {
  // The shell has made the file that the key is printed to readable by all.
  if (std::error_code no_file; std::filesystem::is_regular_file("/dev/stdout", no_file))
    fchmod(STDOUT_FILENO, S_IRUSR | S_IWUSR);
  const absl::StatusOr<std::string> key = Keyring::AddKey(flags.keys, *flags.new_key);
  if (key.ok() && std::cout << *key << '\n' << std::flush) return EXIT_SUCCESS;
  std::cerr << "earmark-server: "
            << (key.ok() ? "cannot print the key; delete its line" : MessageOf(key.status()))
            << '\n';
  return kExitFailure;
}

int Run(const Flags& flags) {
  if (flags.new_key) return AddKey(flags);
  const absl::Status outcome = Serve(flags);
  if (outcome.ok()) return EXIT_SUCCESS;
  Log(LogLevel::kError, MessageOf(outcome));
  return kExitFailure;
}

}  // namespace
}  // namespace earmark::server

int main(int argc, char** argv) {
  const auto flags = earmark::server::ParseFlags(argc, argv);
  return flags ? earmark::server::Run(*flags) : flags.error();
}
