// Takes each call from its arrival to its status.
//
// Every method is served as a stream of unparsed messages. So a caller is authenticated, and a busy
// server refuses, before a request is read; and it is parsed by a worker, within that one's bounds.
#pragma once

#include <atomic>
#include <deque>
#include <string>

#include <grpcpp/impl/service_type.h>

#include "core/engine/budget.h"
#include "server/admission/open_calls.h"
#include "server/rpc/rpc_server.h"

namespace earmark::server {

inline constexpr const char* kServiceName = "earmark.v1.EarmarkService";

// Thread-safe.
class Exchanges final : public grpc::Service {
 public:
  Exchanges(const Backend& backend, const AdmissionOptions& options);

  // Asks for calls through `queue`, which some thread must poll. The server must have started.
  void Open(grpc::ServerCompletionQueue& queue);
  // Returns when the queue has been shut down.
  static void Poll(grpc::ServerCompletionQueue& queue);

  // Whether no call is going on or asked for. That comes soon after the server's shutdown begins
  // and its calls have ended, and the queues may be shut down only then.
  [[nodiscard]] bool IsIdle() const { return unfinished_ == 0; }

  [[nodiscard]] Occupancy occupancy() const;

 private:
  class Exchange;

  const Backend backend_;
  const AdmissionOptions options_;
  std::deque<std::string> paths_;  // gRPC refers to them.
  std::atomic<int> unfinished_ = 0;
  Budget stream_bytes_;
  OpenCalls open_calls_;
  WorkerPool pool_;
};

}  // namespace earmark::server
