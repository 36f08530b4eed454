#pragma once

#include <string_view>

#include <google/protobuf/message.h>

#include "core/base/status.h"

namespace earmark::server {

inline constexpr Reason kMalformedRequest{absl::StatusCode::kInvalidArgument, "MALFORMED_REQUEST"};

// Parses a request, unless it has so many fields that it would fill the memory: an empty message
// takes two bytes on the wire, and fifty once parsed.
absl::Status ParseRequest(std::string_view bytes, google::protobuf::Message& request);

}  // namespace earmark::server
