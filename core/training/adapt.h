// Fits a model to the rooms, microphones and people of one deployment. The extractor stays as it
// is, so voiceprints and noise models remain valid.
#pragma once

#include <functional>
#include <span>

#include "core/engine/side.h"
#include "core/training/calibrate.h"

namespace earmark {

// `open` gives the side of each sample, whose speaker `speakers` names. One that cannot be judged
// is passed over. The model must be calibrated afterwards, with the result.
absl::StatusOr<StandIns> Adapt(std::span<const std::string> speakers,
                               const std::function<absl::StatusOr<Side>(std::size_t)>& open,
                               Model& model);

}  // namespace earmark
