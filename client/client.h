// The C++ client of an Earmark server.
//
//   const earmark::client::Client client({.server = "127.0.0.1:50051"});
//   earmark::v1::VerifyRequest request;
//   request.set_speaker_id("alice");
//   request.mutable_probe()->mutable_audio()->set_content(wav_bytes);
//   const auto verdict = client.Verify(request);
//   const bool let_in = verdict && verdict->decision() == earmark::v1::Verdict::ACCEPT;
#pragma once

#include <chrono>
#include <expected>
#include <memory>
#include <string>

#include <absl/status/status.h>

#include "earmark/v1/earmark.pb.h"

namespace earmark::client {

struct Error {
  absl::StatusCode code = absl::StatusCode::kUnknown;
  // The server's stable name for the cause, such as SPEAKER_NOT_FOUND. Empty if the call failed
  // on its way there.
  std::string reason;
  std::string message;
};

template <typename T>
using Result = std::expected<T, Error>;

struct ClientOptions {
  // HOST:PORT.
  std::string server = "127.0.0.1:50051";
  // For each call.
  std::chrono::milliseconds timeout = std::chrono::minutes(1);
};

// Connects on the first call, and again after a failure. Calls block. Thread-safe; copies share
// one connection. earmark.proto describes each call.
class Client {
 public:
  explicit Client(const ClientOptions& options = {});

  [[nodiscard]] Result<v1::EnrollResponse> Enroll(const v1::EnrollRequest& request) const;
  [[nodiscard]] Result<v1::Verdict> Verify(const v1::VerifyRequest& request) const;
  [[nodiscard]] Result<v1::Verdict> Compare(const v1::CompareRequest& request) const;
  [[nodiscard]] Result<v1::ExtractResponse> Extract(const v1::ExtractRequest& request) const;
  [[nodiscard]] Result<v1::ListNoiseModelsResponse> ListNoiseModels() const;
  [[nodiscard]] Result<v1::NoiseModel> CreateNoiseModel(
      const v1::CreateNoiseModelRequest& request) const;
  [[nodiscard]] Result<v1::DeleteNoiseModelResponse> DeleteNoiseModel(
      const v1::DeleteNoiseModelRequest& request) const;
  [[nodiscard]] Result<v1::ServerInfo> GetServerInfo() const;

 private:
  class Connection;  // Keeps gRPC's headers out of the caller's build.

  std::shared_ptr<Connection> connection_;
};

}  // namespace earmark::client
