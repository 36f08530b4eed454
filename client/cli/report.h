// Responses as text, for people or as JSON. Each ends with a line break.
#pragma once

#include <span>
#include <string>

#include "earmark/v1/earmark.pb.h"

namespace earmark::client {

// As the command line spells it: "imap-kabsch".
std::string NameOf(v1::Compensation::Method method);

std::string ToText(const v1::EnrollResponse& response);
std::string ToText(const v1::Verdict& verdict);
std::string ToText(const v1::ExtractResponse& response);
std::string ToText(const v1::StreamVerifyResponse& response);
std::string ToText(const v1::IdentifyResponse& response);
std::string ToText(const v1::Speaker& speaker);
std::string ToText(const v1::ListSpeakersResponse& response);
std::string ToText(const v1::DeleteSpeakerResponse& response);
std::string ToText(const v1::ImportSpeakersResponse& response);
std::string ToText(const v1::NoiseModel& noise);
std::string ToText(const v1::ListNoiseModelsResponse& response);
std::string ToText(const v1::DeleteNoiseModelResponse& response);
std::string ToText(const v1::ServerInfo& info);

// An "enrolment probe score" line for each pair of these names.
std::string ToText(const v1::BatchScoreResponse& response, std::span<const std::string> enrolments,
                   std::span<const std::string> probes);

// Proto3 JSON with the proto's own field names.
std::string ToJson(const google::protobuf::Message& response, bool with_defaults = true);

}  // namespace earmark::client
