// Translates between the API's messages and the engine's types.
#pragma once

#include "core/engine/engine.h"
#include "earmark/v1/earmark.pb.h"

namespace earmark::server {

inline constexpr Reason kMissingField{absl::StatusCode::kInvalidArgument, "MISSING_FIELD"};

// The result refers to `input`, which must outlive it.
absl::StatusOr<Input> FromMessage(const v1::Input& input);
absl::StatusOr<RawFormat> FromMessage(const v1::RawFormat& format);
absl::StatusOr<TrialOptions> FromMessage(const v1::TrialOptions& options);

v1::Compensation ToMessage(const Compensation& compensation);
v1::Verdict ToMessage(const Verdict& verdict);
v1::ServerInfo::Model ToMessage(const ModelInfo& model);

}  // namespace earmark::server
