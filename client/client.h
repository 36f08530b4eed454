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
#include <optional>
#include <string>
#include <string_view>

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
  // HOST:PORT. Calls take turns among a name's addresses.
  std::string server = "127.0.0.1:50051";
  // For each call. A stream has ten minutes more.
  std::chrono::milliseconds timeout = std::chrono::minutes(1);
  // From `earmark-server add-key`.
  std::string api_key;
  // By default TLS is used beyond loopback, and whenever one of the three below is set.
  std::optional<bool> tls;
  // PEM text. Without authorities, the server's certificate must come from one of the system's.
  std::string authorities;
  std::string certificate_chain;
  std::string private_key;
};

// One StreamVerify. One thread may write while another reads. Destruction cancels the call.
class VerifyStream {
 public:
  virtual ~VerifyStream() = default;

  // False once the call has ended. Read then gives the verdict, or the error.
  virtual bool Write(std::string_view audio) = 0;
  // There is no more audio.
  virtual void Close() = 0;
  // Waits for the next result. A verdict or an error is the last.
  [[nodiscard]] virtual Result<v1::StreamVerifyResponse> Read() = 0;
};

// Connects on the first call, and again after a failure. Calls block. Thread-safe; copies share
// one connection. earmark.proto describes each call.
class Client {
 public:
  explicit Client(const ClientOptions& options = {});

  [[nodiscard]] Result<v1::EnrollResponse> Enroll(const v1::EnrollRequest& request) const;
  [[nodiscard]] Result<v1::Verdict> Verify(const v1::VerifyRequest& request) const;
  [[nodiscard]] std::unique_ptr<VerifyStream> StreamVerify(
      const v1::StreamVerifyRequest::Config& config) const;
  [[nodiscard]] Result<v1::Verdict> Compare(const v1::CompareRequest& request) const;
  [[nodiscard]] Result<v1::ExtractResponse> Extract(const v1::ExtractRequest& request) const;
  [[nodiscard]] Result<v1::BatchScoreResponse> BatchScore(
      const v1::BatchScoreRequest& request) const;
  [[nodiscard]] Result<v1::IdentifyResponse> Identify(const v1::IdentifyRequest& request) const;
  [[nodiscard]] Result<v1::Speaker> GetSpeaker(const v1::GetSpeakerRequest& request) const;
  [[nodiscard]] Result<v1::ListSpeakersResponse> ListSpeakers(
      const v1::ListSpeakersRequest& request) const;
  [[nodiscard]] Result<v1::DeleteSpeakerResponse> DeleteSpeaker(
      const v1::DeleteSpeakerRequest& request) const;
  [[nodiscard]] Result<v1::Speaker> UnlockSpeaker(const v1::UnlockSpeakerRequest& request) const;
  [[nodiscard]] Result<v1::ExportSpeakersResponse> ExportSpeakers(
      const v1::ExportSpeakersRequest& request) const;
  [[nodiscard]] Result<v1::ImportSpeakersResponse> ImportSpeakers(
      const v1::ImportSpeakersRequest& request) const;
  [[nodiscard]] Result<v1::ListNoiseModelsResponse> ListNoiseModels() const;
  [[nodiscard]] Result<v1::NoiseModel> CreateNoiseModel(
      const v1::CreateNoiseModelRequest& request) const;
  [[nodiscard]] Result<v1::DeleteNoiseModelResponse> DeleteNoiseModel(
      const v1::DeleteNoiseModelRequest& request) const;
  [[nodiscard]] Result<v1::ServerInfo> GetServerInfo() const;
  // gRPC's standard check, which needs no key. An error unless the server is serving.
  [[nodiscard]] Result<void> CheckHealth() const;

 private:
  class Connection;  // Keeps gRPC's headers out of the caller's build.

  std::shared_ptr<Connection> connection_;
};

}  // namespace earmark::client
