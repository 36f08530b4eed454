// The calls that manage stored speakers. earmark.proto describes each.
#pragma once

#include "server/service/call.h"

namespace earmark::server {

absl::StatusOr<v1::EnrollResponse> Enroll(Call& call, const v1::EnrollRequest& request);
absl::StatusOr<v1::Speaker> GetSpeaker(Call& call, const v1::GetSpeakerRequest& request);
absl::StatusOr<v1::ListSpeakersResponse> ListSpeakers(Call& call,
                                                      const v1::ListSpeakersRequest& request);
absl::StatusOr<v1::DeleteSpeakerResponse> DeleteSpeaker(Call& call,
                                                        const v1::DeleteSpeakerRequest& request);
absl::StatusOr<v1::Speaker> UnlockSpeaker(Call& call, const v1::UnlockSpeakerRequest& request);
absl::StatusOr<v1::ExportSpeakersResponse> ExportSpeakers(Call& call,
                                                          const v1::ExportSpeakersRequest& request);
absl::StatusOr<v1::ImportSpeakersResponse> ImportSpeakers(Call& call,
                                                          const v1::ImportSpeakersRequest& request);

}  // namespace earmark::server
