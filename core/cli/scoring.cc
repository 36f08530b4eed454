#include "core/cli/scoring.h"

#include <memory>
#include <utility>

#include "core/base/files.h"
#include "core/model/noise_file.h"

namespace earmark {

absl::StatusOr<TrialOptions> ScoringArguments::Options() const {
  RETURN_IF_ERROR(trial.Validate());
  TrialOptions options = trial;
  options.noise_model = noise_model;
  const std::filesystem::path path = noise_model;
  if (path.has_parent_path() || path.has_extension() || std::filesystem::is_regular_file(path)) {
    ASSIGN_OR_RETURN(options.added_noise_models.emplace_back(), LoadNoiseModel(path));
    options.noise_model = options.added_noise_models.back()->name;
  }
  return options;
}

}  // namespace earmark
