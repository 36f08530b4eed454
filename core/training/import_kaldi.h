#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "core/base/random.h"
#include "core/model/model.h"

namespace earmark {

// Kaldi's extractor and back end, with what Kaldi has not: the quality gates of the one of
// `lenders` that has its rate; and from the data set `speech`, a prior, noise models and a
// calibration.
absl::StatusOr<Model> ImportKaldi(const std::string& name, const std::filesystem::path& folder,
                                  const std::filesystem::path& speech,
                                  std::span<const Model> lenders, const Random& random);

}  // namespace earmark
