#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "server/admission/worker_pool.h"
#include "server/auth/keyring.h"
#include "server/auth/tls_files.h"
#include "server/base/listen_address.h"
#include "server/base/replaceable.h"
#include "server/telemetry/metrics.h"

namespace earmark::server {

class Service;

// All of these must outlive the server.
struct Backend {
  Service& service;
  Metrics& metrics;
  // Each is null on a server that goes without. Otherwise it may be replaced at any time.
  const Replaceable<const Keyring>& keyring;
  const Replaceable<const TlsFiles>& tls;
};

struct AdmissionOptions {
  Capacity capacity;
  int max_open_calls = 0;
  // Of the audio of all open streams.
  std::int64_t max_stream_bytes = 0;
  // For a caller to send a message, or to take one.
  std::chrono::seconds max_idle{};
};

struct RpcOptions {
  ListenAddress address;
  // For health checks alone, and without TLS.
  std::optional<ListenAddress> health_address;
  AdmissionOptions admission;
  // Zero for no limit.
  std::chrono::seconds max_connection_age{};
  // See the destructor.
  std::chrono::seconds shutdown_delay{};
  std::chrono::seconds drain_time{};
};

// Serves a Service over gRPC, with health checks and reflection, for as long as it exists.
class RpcServer {
 public:
  static absl::StatusOr<std::unique_ptr<RpcServer>> Start(const Backend& backend,
                                                          const RpcOptions& options);
  // Fails health checks, and serves on for the shutdown delay so that balancers notice. Then it
  // refuses new calls, and cancels those that have not ended within the drain time.
  ~RpcServer();

  // With the ports that were chosen, where 0 was asked for.
  [[nodiscard]] const RpcOptions& options() const { return options_; }
  [[nodiscard]] Occupancy occupancy() const;

 private:
  struct Parts;

  RpcServer(std::unique_ptr<Parts> parts, RpcOptions options);

  const std::unique_ptr<Parts> parts_;
  const RpcOptions options_;
};

}  // namespace earmark::server
