#pragma once

#include "core/model/extractor.h"
#include "core/training/views.h"

namespace earmark {

struct TrainedExtractor {
  Extractor extractor;
  // A row for each view; those in noise were made with PMC.
  Matrix vectors;
};

// Fits the UBM, picks the voices for PMC, and fits the T-matrix.
absl::StatusOr<TrainedExtractor> TrainExtractor(const ModelRecipe& recipe, const Corpus& corpus,
                                                const Views& views, const Random& random);

}  // namespace earmark
