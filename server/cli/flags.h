#pragma once

#include <cstdint>
#include <expected>
#include <optional>
#include <string>

#include "server/auth/caller.h"
#include "server/auth/tls_files.h"
#include "server/service/limits.h"

namespace earmark::server {

struct Flags {
  std::string listen = "127.0.0.1:50051";
  std::string models;
  std::string store;
  double bypass_snr_db = 0;

  std::string keys;
  TlsPaths tls;
  bool allow_unprotected_network_access = false;

  std::string metrics_listen;
  std::string health_listen;
  int shutdown_delay_seconds = 0;
  int drain_seconds = 20;
  int max_connection_age_seconds = 0;

  int workers = 0;
  int max_waiting = 64;
  std::int64_t max_waiting_mib = 128;
  int max_open_calls = 1'024;
  int max_idle_seconds = 60;
  std::int64_t max_stream_mib = 128;
  std::int64_t max_decoded_seconds = 2'400;
  Limits limits;

  // Set by the command add-key, which serves nothing.
  std::optional<Caller> new_key;
};

inline constexpr int kExitFailure = 2;

// Reads the command line and the EARMARK_* variables. If there is nothing to do, as after --help or
// a mistake, it prints why and returns the exit status.
std::expected<Flags, int> ParseFlags(int argc, const char* const* argv);

}  // namespace earmark::server
