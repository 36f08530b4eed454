// The settings of Kaldi's features, by the names of its own options.
#pragma once

#include <string_view>

#include "core/base/status.h"
#include "earmark/format/v1/model.pb.h"

namespace earmark::kaldi {

using Settings = format::v1::KaldiFeatures;

// Those of compute-mfcc-feats and add-deltas; and for the VAD and the mean, those of the recipes.
[[nodiscard]] Settings DefaultSettings();

// Applies options such as --num-ceps=20, with comments after #. One that Earmark cannot honour is
// refused by name.
absl::Status ApplyOptions(std::string_view text, Settings& settings);
// Applies select-feats' list, such as 0-19,21-39.
absl::Status ApplyColumns(std::string_view text, Settings& settings);

absl::Status Validate(const Settings& settings);
[[nodiscard]] int FeatureCount(const Settings& settings);

}  // namespace earmark::kaldi
