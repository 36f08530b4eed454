#include "core/cli/info.h"

#include <print>
#include <ranges>

namespace earmark {

absl::Status RunInfo(const InfoArguments& arguments) {
  ASSIGN_OR_RETURN(const Engine engine, Engine::Load(arguments.models));
  for (const ModelInfo& model : engine.Describe()) {
    std::println("{}", model.name);
    if (model.sample_rate_hz == 0) {
      std::println("  size          takes only vectors, of {}", model.dimension);
    } else {
      std::println("  sample rate   {} Hz", model.sample_rate_hz);
      std::println("  size          {} Gaussians, vectors of {}", model.components,
                   model.dimension);
    }
    std::println("  extractor     {}", model.extractor_fingerprint);
    std::println("  noise models  {:s}", model.noise_models | std::views::join_with(' '));
  }
  return absl::OkStatus();
}

}  // namespace earmark
