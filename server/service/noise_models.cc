#include "server/service/noise_models.h"

#include <vector>

namespace earmark::server {

absl::StatusOr<v1::ListNoiseModelsResponse> ListNoiseModels(
    Call& call, const v1::ListNoiseModelsRequest& /*request*/) {
  ASSIGN_OR_RETURN(const std::vector<v1::NoiseModel> all, call.tenant.noises.List());
  v1::ListNoiseModelsResponse response;
  response.mutable_noise_models()->Add(all.begin(), all.end());
  return response;
}

absl::StatusOr<v1::NoiseModel> CreateNoiseModel(Call& call,
                                                const v1::CreateNoiseModelRequest& request) {
  ASSIGN_OR_RETURN(v1::NoiseModel added,
                   call.tenant.noises.Create(request.content(), request.name()));
  call.report.noise_model = added.name();
  return added;
}

absl::StatusOr<v1::DeleteNoiseModelResponse> DeleteNoiseModel(
    Call& call, const v1::DeleteNoiseModelRequest& request) {
  RETURN_IF_ERROR(call.tenant.noises.Delete(request.name()));
  call.report.noise_model = request.name();
  v1::DeleteNoiseModelResponse response;
  response.set_name(request.name());
  return response;
}

}  // namespace earmark::server
