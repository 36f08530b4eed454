#pragma once

#include <string_view>

#include "core/engine/engine.h"
#include "earmark/v1/earmark.pb.h"
#include "server/noise/catalog.h"
#include "server/service/limits.h"
#include "server/store/store.h"

namespace earmark::server {

// What each call of the API does, with no knowledge of how it arrived. Thread-safe. The engine, the
// store and the catalogue must outlive it.
class SpeakerService {
 public:
  SpeakerService(const Engine& engine, Store& store, NoiseCatalog& noises, const Limits& limits)
      : engine_(engine), store_(store), noises_(noises), limits_(limits) {}

  absl::StatusOr<v1::EnrollResponse> Enroll(const v1::EnrollRequest& request) const;
  absl::StatusOr<v1::Verdict> Verify(const v1::VerifyRequest& request) const;
  absl::StatusOr<v1::Verdict> Compare(const v1::CompareRequest& request) const;
  absl::StatusOr<v1::ExtractResponse> Extract(const v1::ExtractRequest& request) const;
  absl::StatusOr<v1::ListNoiseModelsResponse> ListNoiseModels(
      const v1::ListNoiseModelsRequest& request) const;
  absl::StatusOr<v1::NoiseModel> CreateNoiseModel(const v1::CreateNoiseModelRequest& request) const;
  absl::StatusOr<v1::DeleteNoiseModelResponse> DeleteNoiseModel(
      const v1::DeleteNoiseModelRequest& request) const;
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
  NoiseCatalog& noises_;
  const Limits limits_;
};

}  // namespace earmark::server
