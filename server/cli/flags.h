#pragma once

#include <cstddef>
#include <expected>
#include <string>

#include "server/service/limits.h"

namespace earmark::server {

struct Flags {
  std::string listen = "127.0.0.1:50051";
  bool allow_unprotected_network_access = false;
  std::string models;
  std::string store;
  int workers = 0;
  int max_waiting = 64;
  std::size_t max_waiting_mib = 128;
  double bypass_snr_db = 0;
  Limits limits;
};

inline constexpr int kExitFailure = 2;

// Reads the command line and the EARMARK_* variables. If there is nothing to serve, as after
// --help or a mistake, it prints why and returns the exit status.
std::expected<Flags, int> ParseFlags(int argc, const char* const* argv);

}  // namespace earmark::server
