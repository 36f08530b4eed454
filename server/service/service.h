#pragma once

#include <string_view>

#include "core/engine/engine.h"
#include "earmark/v1/earmark.pb.h"
#include "server/service/limits.h"
#include "server/store/store.h"

namespace earmark::server {

// What each call of the API does, with no knowledge of how it arrived. Thread-safe. The engine and
// the store must outlive it.
class SpeakerService {
 public:
  SpeakerService(const Engine& engine, Store& store, const Limits& limits)
      : engine_(engine), store_(store), limits_(limits) {}

  absl::StatusOr<v1::EnrollResponse> Enroll(const v1::EnrollRequest& request) const;
  absl::StatusOr<v1::Verdict> Verify(const v1::VerifyRequest& request) const;
  absl::StatusOr<v1::Verdict> Compare(const v1::CompareRequest& request) const;
  absl::StatusOr<v1::ExtractResponse> Extract(const v1::ExtractRequest& request) const;
  [[nodiscard]] v1::ServerInfo GetServerInfo() const;

  [[nodiscard]] const Limits& limits() const { return limits_; }

 private:
  using Inputs = google::protobuf::RepeatedPtrField<v1::Input>;

  absl::StatusOr<v1::Verdict> RunTrial(const Input& enrolment, const v1::Input& probe,
                                       const v1::TrialOptions& options) const;
  absl::StatusOr<v1::Voiceprint> ExtractAll(const Inputs& inputs, std::string_view model) const;
  absl::StatusOr<Input> CheckedInput(const v1::Input& input) const;
  absl::Status CheckSpeakerId(std::string_view id) const;
  absl::Status CheckRecordingCount(int count) const;

  const Engine& engine_;
  Store& store_;
  const Limits limits_;
};

}  // namespace earmark::server
