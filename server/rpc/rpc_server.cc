#include "server/rpc/rpc_server.h"

#include <future>
#include <thread>
#include <utility>
#include <vector>

#include <absl/synchronization/mutex.h>
#include <google/protobuf/stubs/logging.h>
#include <grpc/support/log.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include "server/base/log.h"
#include "server/rpc/exchange.h"
#include "server/rpc/tls_credentials.h"
#include "server/service/service.h"

namespace earmark::server {
namespace {

using std::chrono::milliseconds;

// A queue's thread only moves bytes, and so keeps several workers fed.
constexpr int kWorkersPerQueue = 4;
// Only reflection uses gRPC's own threads.
constexpr int kMostGrpcThreads = 8;

void ConfigureGrpc() {
  // Debian's Abseil looks for deadlocks, and aborts on false ones inside gRPC.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  gpr_set_log_function([](gpr_log_func_args* entry) {
    Log(LogLevel::kWarning, "gRPC", {{"error", entry->message}});
  });
  // It would write lines that are no JSON, about requests that are refused with their cause anyway.
  google::protobuf::SetLogHandler(nullptr);
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
}

// `buffer_bytes` is for messages on their way in. Near it gRPC slows callers down, and at it ends
// calls with RESOURCE_EXHAUSTED.
void Bound(grpc::ServerBuilder& builder, int message_bytes, std::size_t buffer_bytes) {
  builder.SetMaxReceiveMessageSize(message_bytes);
  builder.SetResourceQuota(
      grpc::ResourceQuota().Resize(buffer_bytes).SetMaxThreads(kMostGrpcThreads));
  // Until a call is admitted and read, its caller can then send no more than 64 KiB of it. So
  // refusing is cheap, and leaves the time to those who were admitted.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  // gRPC inflates a message before it checks its size.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
}

// Puts the port that was chosen into `address`.
absl::StatusOr<std::unique_ptr<grpc::Server>> Listen(
    grpc::ServerBuilder& builder, const std::shared_ptr<grpc::ServerCredentials>& credentials,
    ListenAddress& address, std::string_view flag) {
  int port = 0;
  builder.AddListeningPort(address.ToString(), credentials, &port);
  // Otherwise a second server would share the port in silence.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (!server) return CannotListen(address, flag);
  address = address.WithPort(port);
  server->GetHealthCheckService()->SetServingStatus(kServiceName, true);
  return server;
}

}  // namespace

struct RpcServer::Parts {
  Parts(const Backend& backend, const AdmissionOptions& admission)
      : exchanges(backend, admission),
        credentials(backend.tls.Get() ? std::make_shared<ReloadingTlsCredentials>(backend.tls)
                                      : grpc::InsecureServerCredentials()) {}
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;

  ~Parts() {
    if (health_server) health_server->Shutdown(std::chrono::system_clock::now());
    if (server) server->Shutdown(std::chrono::system_clock::now());
    while (!exchanges.IsIdle()) std::this_thread::sleep_for(milliseconds(1));
    for (const auto& queue : queues) queue->Shutdown();
  }

  // Left to itself, gRPC would wait out the whole time for a health watch, or for an idle client
  // that does not answer its goodbye.
  void Drain(std::chrono::seconds time) const {
    const std::future<void> shutdown = std::async(
        std::launch::async, [&] { server->Shutdown(std::chrono::system_clock::now() + time); });
    for (bool was_idle = false;
         shutdown.wait_for(milliseconds(250)) == std::future_status::timeout;) {
      if (was_idle) grpc_server_cancel_all_calls(server->c_server());
      was_idle = exchanges.IsIdle();
    }
  }

  Exchanges exchanges;
  const std::shared_ptr<grpc::ServerCredentials> credentials;
  std::vector<std::unique_ptr<grpc::ServerCompletionQueue>> queues;
  std::unique_ptr<grpc::Server> server;
  std::unique_ptr<grpc::Server> health_server;
  std::vector<std::jthread> pollers;
};

absl::StatusOr<std::unique_ptr<RpcServer>> RpcServer::Start(const Backend& backend,
                                                            const RpcOptions& options) {
  ConfigureGrpc();
  RpcOptions chosen = options;
  const Capacity& capacity = options.admission.capacity;
  auto parts = std::make_unique<Parts>(backend, options.admission);

  grpc::ServerBuilder builder;
  builder.RegisterService(&parts->exchanges);
  const int message_bytes = backend.service.limits().max_message_bytes();
  Bound(builder, message_bytes, 2 * capacity.waiting_bytes + 4UZ * message_bytes);
  if (const milliseconds age = options.max_connection_age; age.count() > 0) {
    builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS, static_cast<int>(age.count()));
  }
  for (int served = 0; served < capacity.workers; served += kWorkersPerQueue) {
    parts->queues.push_back(builder.AddCompletionQueue());
  }
  ASSIGN_OR_RETURN(parts->server, Listen(builder, parts->credentials, chosen.address, "--listen"));
  for (const auto& queue : parts->queues) {
    parts->exchanges.Open(*queue);
    parts->pollers.emplace_back(Exchanges::Poll, std::ref(*queue));
  }

  if (chosen.health_address) {
    grpc::ServerBuilder health;
    Bound(health, /*message_bytes=*/4 << 10, /*buffer_bytes=*/16 << 20);
    ASSIGN_OR_RETURN(parts->health_server, Listen(health, grpc::InsecureServerCredentials(),
                                                  *chosen.health_address, "--health-listen"));
  }
  return std::unique_ptr<RpcServer>(new RpcServer(std::move(parts), std::move(chosen)));
}

RpcServer::RpcServer(std::unique_ptr<Parts> parts, RpcOptions options)
    : parts_(std::move(parts)), options_(std::move(options)) {}

RpcServer::~RpcServer() {
  parts_->server->GetHealthCheckService()->Shutdown();
  // A closed port is a sign that even a proxy which speaks no gRPC can read.
  if (parts_->health_server) parts_->health_server->Shutdown(std::chrono::system_clock::now());
  std::this_thread::sleep_for(options_.shutdown_delay);
  parts_->Drain(options_.drain_time);
}

Occupancy RpcServer::occupancy() const { return parts_->exchanges.occupancy(); }

}  // namespace earmark::server
