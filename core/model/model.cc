#include "core/model/model.h"

#include <algorithm>

namespace earmark {

absl::StatusOr<std::span<const Model>> AudioModels(std::span<const Model> models) {
  constexpr Reason kNoAudioModel{absl::StatusCode::kFailedPrecondition, "NO_AUDIO_MODEL"};
  const auto end = std::ranges::find(models, 0, &Model::sample_rate_hz);
  if (end != models.begin()) return std::span(models.begin(), end);
  return Error(kNoAudioModel, "the models take only vectors, and no audio");
}

}  // namespace earmark
