#pragma once

#include <memory>

#include "core/base/status.h"
#include "server/admission/worker_pool.h"
#include "server/rpc/listen_address.h"

namespace earmark::server {

class SpeakerService;

struct RpcOptions {
  ListenAddress address;
  Capacity capacity;
};

// Serves a SpeakerService over gRPC, with health checks and reflection, for as long as it exists.
// Destruction refuses new calls, and gives those in progress a few seconds to finish.
class RpcServer {
 public:
  // `service` must outlive the result.
  static absl::StatusOr<std::unique_ptr<RpcServer>> Start(const SpeakerService& service,
                                                          const RpcOptions& options);
  ~RpcServer();

  // With the port that was chosen, if 0 was asked for.
  [[nodiscard]] const ListenAddress& address() const { return address_; }

 private:
  struct Parts;

  RpcServer(std::unique_ptr<Parts> parts, ListenAddress address);

  const std::unique_ptr<Parts> parts_;
  const ListenAddress address_;
};

}  // namespace earmark::server
