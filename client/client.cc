#include "client/client.h"

#include <absl/synchronization/mutex.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include "earmark/v1/earmark.grpc.pb.h"
#include "google/rpc/error_details.pb.h"
#include "google/rpc/status.pb.h"

namespace earmark::client {
namespace {

using Stub = v1::EarmarkService::Stub;

std::shared_ptr<grpc::Channel> OpenChannel(const std::string& server) {
  // Debian's Abseil looks for deadlocks, and aborts on false ones inside gRPC.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  grpc::ChannelArguments arguments;
  // gRPC would send even loopback calls, voices and all, to the proxy that http_proxy names.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetMaxReceiveMessageSize(-1);  // The server bounds the size of a voiceprint.
  return grpc::CreateCustomChannel(server, grpc::InsecureChannelCredentials(), arguments);
}

Error ToError(const grpc::Status& status) {
  Error error{.code = static_cast<absl::StatusCode>(status.error_code()),
              .message = status.error_message()};
  if (google::rpc::Status details; details.ParseFromString(status.error_details())) {
    for (const google::protobuf::Any& detail : details.details()) {
      if (google::rpc::ErrorInfo info; detail.UnpackTo(&info)) error.reason = info.reason();
    }
  }
  return error;
}

}  // namespace

class Client::Connection {
 public:
  explicit Connection(const ClientOptions& options)
      : stub_(OpenChannel(options.server)), timeout_(options.timeout) {}

  template <typename Request, typename Response>
  Result<Response> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                     Response*),
                        const Request& request) {
    grpc::ClientContext context;
    context.set_deadline(std::chrono::system_clock::now() + timeout_);
    Response response;
    const grpc::Status status = (stub_.*method)(&context, request, &response);
    if (!status.ok()) return std::unexpected(ToError(status));
    return response;
  }

 private:
  Stub stub_;
  const std::chrono::milliseconds timeout_;
};

Client::Client(const ClientOptions& options) : connection_(std::make_shared<Connection>(options)) {}

Result<v1::EnrollResponse> Client::Enroll(const v1::EnrollRequest& request) const {
  return connection_->Call(&Stub::Enroll, request);
}

Result<v1::Verdict> Client::Verify(const v1::VerifyRequest& request) const {
  return connection_->Call(&Stub::Verify, request);
}

Result<v1::Verdict> Client::Compare(const v1::CompareRequest& request) const {
  return connection_->Call(&Stub::Compare, request);
}

Result<v1::ExtractResponse> Client::Extract(const v1::ExtractRequest& request) const {
  return connection_->Call(&Stub::Extract, request);
}

Result<v1::ListNoiseModelsResponse> Client::ListNoiseModels() const {
  return connection_->Call(&Stub::ListNoiseModels, v1::ListNoiseModelsRequest());
}

Result<v1::NoiseModel> Client::CreateNoiseModel(const v1::CreateNoiseModelRequest& request) const {
  return connection_->Call(&Stub::CreateNoiseModel, request);
}

Result<v1::DeleteNoiseModelResponse> Client::DeleteNoiseModel(
    const v1::DeleteNoiseModelRequest& request) const {
  return connection_->Call(&Stub::DeleteNoiseModel, request);
}

Result<v1::ServerInfo> Client::GetServerInfo() const {
  return connection_->Call(&Stub::GetServerInfo, v1::GetServerInfoRequest());
}

}  // namespace earmark::client
