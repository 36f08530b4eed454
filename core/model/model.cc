#include "core/model/model.h"

#include <algorithm>

namespace earmark {

const Model* CounterpartOf(const Model& model, std::span<const Model> models) {
  const auto options = [](const Model& each) {
    return std::get<OwnExtractor>(each.extractor.kind).front_end.adapter().cepstra().options();
  };
  const auto found = std::ranges::find_if(models, [&](const Model& other) {
    return model.sex != Sex::kEither && other.sex != Sex::kEither && other.sex != model.sex &&
           other.sample_rate_hz() == model.sample_rate_hz() && options(other) == options(model);
  });
  return found == models.end() ? nullptr : &*found;
}

absl::StatusOr<std::span<const Model>> AudioModels(std::span<const Model> models) {
  constexpr Reason kNoAudioModel{absl::StatusCode::kFailedPrecondition, "NO_AUDIO_MODEL"};
  const auto end = std::ranges::find(models, 0, &Model::sample_rate_hz);
  if (end != models.begin()) return std::span(models.begin(), end);
  return Error(kNoAudioModel, "the models take only vectors, and no audio");
}

}  // namespace earmark
