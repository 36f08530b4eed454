// The calls that manage noise models. earmark.proto describes each.
#pragma once

#include "earmark/v1/earmark.pb.h"
#include "server/service/call.h"

namespace earmark::server {

absl::StatusOr<v1::ListNoiseModelsResponse> ListNoiseModels(
    Call& call, const v1::ListNoiseModelsRequest& request);
absl::StatusOr<v1::NoiseModel> CreateNoiseModel(Call& call,
                                                const v1::CreateNoiseModelRequest& request);
absl::StatusOr<v1::DeleteNoiseModelResponse> DeleteNoiseModel(
    Call& call, const v1::DeleteNoiseModelRequest& request);

}  // namespace earmark::server
