// Checks on the vectors that come from outside: a client's own, and those of a voiceprint.
#pragma once

#include <span>
#include <string_view>

#include "core/engine/trial.h"
#include "core/model/model.h"

namespace earmark {

inline constexpr int kVoiceprintVersion = 1;

absl::StatusOr<const Model*> FindModel(std::span<const Model> models, std::string_view name);

// A voiceprint of one recording. `default_model` is for a vector that does not say whose it is.
absl::StatusOr<v1::Voiceprint> ToVoiceprint(const BareVector& vector, std::span<const Model> models,
                                            std::string_view default_model);

// A voiceprint is sound if one of `models` can score it, and all that they would read is in order.
absl::Status Validate(const v1::Voiceprint& voiceprint, std::span<const Model> models);

// The recording's vector for `model`: the one made with or without PMC as asked, or else the
// other. Null if it has neither.
[[nodiscard]] const v1::RawVector* FindVector(const v1::Recording& recording, const Model& model,
                                              bool pmc);

}  // namespace earmark
