// The calls that judge voices. earmark.proto describes each.
#pragma once

#include <vector>

#include "server/service/call.h"

namespace earmark::server {

absl::StatusOr<v1::Verdict> Verify(Call& call, const v1::VerifyRequest& request);
absl::StatusOr<v1::Verdict> Compare(Call& call, const v1::CompareRequest& request);
absl::StatusOr<v1::ExtractResponse> Extract(Call& call, const v1::ExtractRequest& request);
absl::StatusOr<v1::BatchScoreResponse> BatchScore(Call& call, const v1::BatchScoreRequest& request);
absl::StatusOr<v1::IdentifyResponse> Identify(Call& call, const v1::IdentifyRequest& request);

using Inputs = google::protobuf::RepeatedPtrField<v1::Input>;

// A voiceprint for each input, which together are within the limits of one.
absl::StatusOr<std::vector<v1::Voiceprint>> ExtractEach(const Call& call, const Inputs& inputs,
                                                        std::string_view model);

}  // namespace earmark::server
