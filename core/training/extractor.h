#pragma once

#include <filesystem>

#include "core/base/sequence.h"
#include "core/model/extractor.h"
#include "core/training/views.h"

namespace earmark {

struct TrainedExtractor {
  Extractor extractor;
  // For each speaker of Views::BySpeaker, a row for each view. Those in noise were made with PMC.
  Sequence<Matrix> vectors;
};

// Fits the UBM, picks the voices for PMC, and fits the T-matrix. All that grows with the speech is
// kept in `folder`, and what an interrupted run left there is taken up.
absl::StatusOr<TrainedExtractor> TrainExtractor(const ModelRecipe& recipe, const Corpus& corpus,
                                                const Views& views,
                                                const std::filesystem::path& folder,
                                                const Random& random);

}  // namespace earmark
