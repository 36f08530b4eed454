#include "client/client.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/synchronization/mutex.h>
#include <arpa/inet.h>
#include <google/protobuf/wrappers.pb.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/impl/client_unary_call.h>
#include <grpcpp/security/credentials.h>

#include "earmark/v1/earmark.grpc.pb.h"
#include "google/rpc/error_details.pb.h"
#include "google/rpc/status.pb.h"

namespace earmark::client {
namespace {

using Stub = v1::EarmarkService::Stub;

bool IsLoopback(const std::string& server) {
  const std::string host = server.substr(0, server.rfind(':'));
  if (in_addr v4{}; inet_pton(AF_INET, host.c_str(), &v4) == 1) return host.starts_with("127.");
  return host == "localhost" || host == "[::1]";
}

std::shared_ptr<grpc::ChannelCredentials> CredentialsFor(const ClientOptions& options) {
  const bool has_files = !options.authorities.empty() || !options.certificate_chain.empty() ||
                         !options.private_key.empty();
  if (!options.tls.value_or(has_files || !IsLoopback(options.server))) {
    return grpc::InsecureChannelCredentials();
  }
  return grpc::SslCredentials({.pem_root_certs = options.authorities,
                               .pem_private_key = options.private_key,
                               .pem_cert_chain = options.certificate_chain});
}

// gRPC would abort the program on either.
std::optional<Error> FindMistake(const ClientOptions& options) {
  const auto mistake = [](const char* message) {
    return Error{.code = absl::StatusCode::kInvalidArgument, .message = message};
  };
  if (!std::ranges::all_of(options.api_key, absl::ascii_isgraph)) {
    return mistake("the API key must be one word of ASCII, as add-key printed it");
  }
  if (options.certificate_chain.empty() != options.private_key.empty()) {
    return mistake("a client certificate and its private key must be given together");
  }
  return std::nullopt;
}

std::shared_ptr<grpc::Channel> OpenChannel(const ClientOptions& options) {
  // Debian's Abseil looks for deadlocks, and aborts on false ones inside gRPC.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  grpc::ChannelArguments arguments;
  // gRPC would send even loopback calls, voices and all, to the proxy that http_proxy names.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetMaxReceiveMessageSize(-1);  // The server bounds the size of its answers.
  arguments.SetLoadBalancingPolicyName("round_robin");
  return grpc::CreateCustomChannel(options.server, CredentialsFor(options), arguments);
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

class GrpcStream final : public VerifyStream {
 public:
  GrpcStream(Stub& stub, std::unique_ptr<grpc::ClientContext> context,
             const v1::StreamVerifyRequest::Config& config)
      : context_(std::move(context)), stream_(stub.StreamVerify(context_.get())) {
    v1::StreamVerifyRequest first;
    *first.mutable_config() = config;
    stream_->Write(first);
  }

  ~GrpcStream() override {
    context_->TryCancel();
    Finish();
  }

  bool Write(std::string_view audio) override {
    v1::StreamVerifyRequest request;
    request.set_audio(audio.data(), audio.size());
    const std::scoped_lock lock(writing_);
    return !status_ && !is_closed_ && stream_->Write(request);
  }

  void Close() override {
    const std::scoped_lock lock(writing_);
    if (!status_ && !std::exchange(is_closed_, true)) stream_->WritesDone();
  }

  Result<v1::StreamVerifyResponse> Read() override {
    if (v1::StreamVerifyResponse response; !status_ && stream_->Read(&response)) {
      if (response.has_verdict()) Finish();
      return response;
    }
    Finish();
    if (!status_->ok()) return std::unexpected(ToError(*status_));
    return std::unexpected(
        Error{.code = absl::StatusCode::kOutOfRange, .message = "the stream has no more results"});
  }

 private:
  // The call has ended, so a write that holds the lock is about to fail.
  void Finish() {
    const std::scoped_lock lock(writing_);
    if (!status_) status_ = stream_->Finish();
  }

  const std::unique_ptr<grpc::ClientContext> context_;
  const std::unique_ptr<grpc::ClientReaderWriter<v1::StreamVerifyRequest, v1::StreamVerifyResponse>>
      stream_;
  std::mutex writing_;
  bool is_closed_ = false;
  std::optional<grpc::Status> status_;  // Only the reader sets it.
};

class FailedStream final : public VerifyStream {
 public:
  explicit FailedStream(Error error) : error_(std::move(error)) {}

  bool Write(std::string_view /*audio*/) override { return false; }
  void Close() override {}
  Result<v1::StreamVerifyResponse> Read() override { return std::unexpected(error_); }

 private:
  const Error error_;
};

}  // namespace

class Client::Connection {
 public:
  explicit Connection(const ClientOptions& options)
      : options_(options), mistake_(FindMistake(options)) {
    if (mistake_) return;
    channel_ = OpenChannel(options);
    stub_.emplace(channel_);
  }

  template <typename Request, typename Response>
  Result<Response> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                     Response*),
                        const Request& request) {
    if (mistake_) return std::unexpected(*mistake_);
    Response response;
    const grpc::Status status =
        (*stub_.*method)(NewContext(options_.timeout).get(), request, &response);
    if (!status.ok()) return std::unexpected(ToError(status));
    return response;
  }

  std::unique_ptr<VerifyStream> Stream(const v1::StreamVerifyRequest::Config& config) {
    if (mistake_) return std::make_unique<FailedStream>(*mistake_);
    return std::make_unique<GrpcStream>(
        *stub_, NewContext(options_.timeout + std::chrono::minutes(10)), config);
  }

  // On the wire, the messages of grpc.health.v1 are the same as these two well-known ones.
  Result<void> CheckHealth() {
    constexpr int kServing = 1;
    if (mistake_) return std::unexpected(*mistake_);
    const grpc::internal::RpcMethod check("/grpc.health.v1.Health/Check",
                                          grpc::internal::RpcMethod::NORMAL_RPC);
    google::protobuf::Int32Value state;
    const grpc::Status status =
        grpc::internal::BlockingUnaryCall(channel_.get(), check, NewContext(options_.timeout).get(),
                                          google::protobuf::StringValue(), &state);
    if (!status.ok()) return std::unexpected(ToError(status));
    if (state.value() == kServing) return {};
    return std::unexpected(Error{.code = absl::StatusCode::kUnavailable,
                                 .reason = "NOT_SERVING",
                                 .message = "the server is stopping"});
  }

 private:
  [[nodiscard]] std::unique_ptr<grpc::ClientContext> NewContext(
      std::chrono::milliseconds timeout) const {
    auto context = std::make_unique<grpc::ClientContext>();
    context->set_deadline(std::chrono::system_clock::now() + timeout);
    if (!options_.api_key.empty()) {
      context->AddMetadata("authorization", "Bearer " + options_.api_key);
    }
    return context;
  }

  const ClientOptions options_;
  const std::optional<Error> mistake_;
  std::shared_ptr<grpc::Channel> channel_;
  std::optional<Stub> stub_;
};

Client::Client(const ClientOptions& options) : connection_(std::make_shared<Connection>(options)) {}

Result<v1::EnrollResponse> Client::Enroll(const v1::EnrollRequest& request) const {
  return connection_->Call(&Stub::Enroll, request);
}

Result<v1::Verdict> Client::Verify(const v1::VerifyRequest& request) const {
  return connection_->Call(&Stub::Verify, request);
}

std::unique_ptr<VerifyStream> Client::StreamVerify(
    const v1::StreamVerifyRequest::Config& config) const {
  return connection_->Stream(config);
}

Result<v1::Verdict> Client::Compare(const v1::CompareRequest& request) const {
  return connection_->Call(&Stub::Compare, request);
}

Result<v1::ExtractResponse> Client::Extract(const v1::ExtractRequest& request) const {
  return connection_->Call(&Stub::Extract, request);
}

Result<v1::BatchScoreResponse> Client::BatchScore(const v1::BatchScoreRequest& request) const {
  return connection_->Call(&Stub::BatchScore, request);
}

Result<v1::IdentifyResponse> Client::Identify(const v1::IdentifyRequest& request) const {
  return connection_->Call(&Stub::Identify, request);
}

Result<v1::Speaker> Client::GetSpeaker(const v1::GetSpeakerRequest& request) const {
  return connection_->Call(&Stub::GetSpeaker, request);
}

Result<v1::ListSpeakersResponse> Client::ListSpeakers(
    const v1::ListSpeakersRequest& request) const {
  return connection_->Call(&Stub::ListSpeakers, request);
}

Result<v1::DeleteSpeakerResponse> Client::DeleteSpeaker(
    const v1::DeleteSpeakerRequest& request) const {
  return connection_->Call(&Stub::DeleteSpeaker, request);
}

Result<v1::Speaker> Client::UnlockSpeaker(const v1::UnlockSpeakerRequest& request) const {
  return connection_->Call(&Stub::UnlockSpeaker, request);
}

Result<v1::ExportSpeakersResponse> Client::ExportSpeakers(
    const v1::ExportSpeakersRequest& request) const {
  return connection_->Call(&Stub::ExportSpeakers, request);
}

Result<v1::ImportSpeakersResponse> Client::ImportSpeakers(
    const v1::ImportSpeakersRequest& request) const {
  return connection_->Call(&Stub::ImportSpeakers, request);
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

Result<void> Client::CheckHealth() const { return connection_->CheckHealth(); }

}  // namespace earmark::client
