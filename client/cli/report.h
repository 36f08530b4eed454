// Responses as text, for people or as JSON. Each ends with a line break.
#pragma once

#include <string>

#include "earmark/v1/earmark.pb.h"

namespace earmark::client {

// As the command line spells it: "imap-kabsch".
std::string NameOf(v1::Compensation::Method method);

std::string ToText(const v1::EnrollResponse& response);
std::string ToText(const v1::Verdict& verdict);
std::string ToText(const v1::ExtractResponse& response);
std::string ToText(const v1::NoiseModel& noise);
std::string ToText(const v1::ListNoiseModelsResponse& response);
std::string ToText(const v1::DeleteNoiseModelResponse& response);
std::string ToText(const v1::ServerInfo& info);

// Proto3 JSON with the proto's own field names.
std::string ToJson(const google::protobuf::Message& response);

}  // namespace earmark::client
