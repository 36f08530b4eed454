#include "server/rpc/rpc_server.h"

#include <chrono>

#include <absl/synchronization/mutex.h>
#include <grpc/support/log.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include "server/rpc/handlers.h"

namespace earmark::server {
namespace {

constexpr Reason kCannotListen{absl::StatusCode::kUnavailable, "CANNOT_LISTEN"};

// Also how long an open health watch can delay a stop.
constexpr std::chrono::seconds kDrainTime{5};

void ConfigureGrpc() {
  // Debian's Abseil looks for deadlocks, and aborts on false ones inside gRPC.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  gpr_set_log_function(
      [](gpr_log_func_args* entry) { Log(LogLevel::kWarning, "gRPC: {}", entry->message); });
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
}

}  // namespace

struct RpcServer::Parts {
  Parts(const SpeakerService& service, const RpcOptions& options)
      : handlers(service, options.capacity) {}

  Handlers handlers;
  std::unique_ptr<grpc::Server> server;
};

absl::StatusOr<std::unique_ptr<RpcServer>> RpcServer::Start(const SpeakerService& service,
                                                            const RpcOptions& options) {
  ConfigureGrpc();
  auto parts = std::make_unique<Parts>(service, options);
  int port = 0;
  grpc::ServerBuilder builder;
  builder.RegisterService(&parts->handlers);
  builder.AddListeningPort(options.address.ToString(), grpc::InsecureServerCredentials(), &port);
  // Otherwise a second server would share the port in silence.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.SetMaxReceiveMessageSize(service.limits().max_message_bytes());
  // gRPC inflates a message before it checks its size.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);

  parts->server = builder.BuildAndStart();
  if (!parts->server) {
    return Error(kCannotListen,
                 "cannot listen on {}; if another server has that port, choose one with --listen",
                 options.address.ToString());
  }
  parts->server->GetHealthCheckService()->SetServingStatus(v1::EarmarkService::service_full_name(),
                                                           true);
  return std::unique_ptr<RpcServer>(new RpcServer(
      std::move(parts), {.host = options.address.host, .port = static_cast<std::uint16_t>(port)}));
}

RpcServer::RpcServer(std::unique_ptr<Parts> parts, ListenAddress address)
    : parts_(std::move(parts)), address_(std::move(address)) {}

RpcServer::~RpcServer() {
  parts_->server->GetHealthCheckService()->Shutdown();
  // At the deadline calls are cancelled: workers drop those that wait, and end those they began.
  parts_->server->Shutdown(std::chrono::system_clock::now() + kDrainTime);
}

}  // namespace earmark::server
