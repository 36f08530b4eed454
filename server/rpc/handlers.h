// Included by rpc_server.cc alone, because each file that includes gRPC is slow to compile.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "earmark/v1/earmark.grpc.pb.h"
#include "google/rpc/error_details.pb.h"
#include "google/rpc/status.pb.h"
#include "server/admission/worker_pool.h"
#include "server/rpc/log.h"
#include "server/service/service.h"

namespace earmark::server {

inline constexpr Reason kOverloaded{absl::StatusCode::kResourceExhausted, "OVERLOADED"};

// A message may quote the caller's text, and clients drop an error whose metadata exceeds 8 KiB.
inline std::string Abridged(std::string_view message) {
  constexpr std::size_t kMaxBytes = 1'000;
  if (message.size() <= kMaxBytes) return std::string(message);
  std::size_t end = kMaxBytes;
  while (end > 0 && (message[end] & 0xC0) == 0x80) --end;  // Not within a UTF-8 sequence.
  return std::string(message.substr(0, end)) + "...";
}

// The one way in which an error leaves the server.
inline grpc::Status ToGrpcStatus(const absl::Status& status) {
  if (status.ok()) return grpc::Status::OK;
  google::rpc::ErrorInfo info;
  info.set_reason(ReasonOf(status));
  info.set_domain("earmark");
  google::rpc::Status details;
  details.set_code(status.raw_code());
  details.set_message(Abridged(MessageOf(status)));
  details.add_details()->PackFrom(info);
  if (absl::IsInternal(status) || absl::IsUnavailable(status) || absl::IsDataLoss(status)) {
    Log(LogLevel::kError, "a call failed: {}", details.message());
  }
  return {static_cast<grpc::StatusCode>(status.code()), details.message(),
          details.SerializeAsString()};
}

// Hands each call to a worker, since computing on gRPC's threads would starve health checks.
class Handlers final : public v1::EarmarkService::CallbackService {
 public:
  Handlers(const SpeakerService& service, const Capacity& capacity)
      : service_(service), pool_(capacity) {}

 private:
  using Context = grpc::CallbackServerContext;
  using Reactor = grpc::ServerUnaryReactor;

  Reactor* Enroll(Context* context, const v1::EnrollRequest* request,
                  v1::EnrollResponse* response) override {
    return Submit(&SpeakerService::Enroll, context, request, response);
  }

  Reactor* Verify(Context* context, const v1::VerifyRequest* request,
                  v1::Verdict* response) override {
    return Submit(&SpeakerService::Verify, context, request, response);
  }

  Reactor* Compare(Context* context, const v1::CompareRequest* request,
                   v1::Verdict* response) override {
    return Submit(&SpeakerService::Compare, context, request, response);
  }

  Reactor* Extract(Context* context, const v1::ExtractRequest* request,
                   v1::ExtractResponse* response) override {
    return Submit(&SpeakerService::Extract, context, request, response);
  }

  Reactor* ListNoiseModels(Context* context, const v1::ListNoiseModelsRequest* request,
                           v1::ListNoiseModelsResponse* response) override {
    return Submit(&SpeakerService::ListNoiseModels, context, request, response);
  }

  Reactor* CreateNoiseModel(Context* context, const v1::CreateNoiseModelRequest* request,
                            v1::NoiseModel* response) override {
    return Submit(&SpeakerService::CreateNoiseModel, context, request, response);
  }

  Reactor* DeleteNoiseModel(Context* context, const v1::DeleteNoiseModelRequest* request,
                            v1::DeleteNoiseModelResponse* response) override {
    return Submit(&SpeakerService::DeleteNoiseModel, context, request, response);
  }

  // Needs no worker, so it answers under any load.
  Reactor* GetServerInfo(Context* context, const v1::GetServerInfoRequest* /*request*/,
                         v1::ServerInfo* response) override {
    *response = service_.GetServerInfo();
    Reactor* const reactor = context->DefaultReactor();
    reactor->Finish(grpc::Status::OK);
    return reactor;
  }

  // gRPC keeps the context, request and response alive until the reactor is finished.
  template <typename Request, typename Response>
  Reactor* Submit(absl::StatusOr<Response> (SpeakerService::*method)(const Request&) const,
                  Context* context, const Request* request, Response* response) {
    Reactor* const reactor = context->DefaultReactor();
    const auto answer = [=, this] {
      if (context->IsCancelled()) {
        reactor->Finish(grpc::Status::CANCELLED);
        return;
      }
      absl::StatusOr<Response> result = (service_.*method)(*request);
      if (result.ok()) *response = std::move(*result);
      reactor->Finish(ToGrpcStatus(result.status()));
    };
    if (!pool_.TrySubmit(answer, request->SpaceUsedLong())) {
      reactor->Finish(ToGrpcStatus(Error(kOverloaded, "the server is busy; try again shortly")));
    }
    return reactor;
  }

  const SpeakerService& service_;
  WorkerPool pool_;
};

}  // namespace earmark::server
