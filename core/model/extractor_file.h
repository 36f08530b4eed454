// The extractor in its stored form.
#pragma once

#include "core/model/extractor.h"
#include "core/model/tensors.h"

namespace earmark {

// Checks the settings, naming any field that breaks its rule.
absl::StatusOr<FeatureMakers> ReadFeatures(const stored::Features& features);

[[nodiscard]] stored::Extractor ToStored(const Extractor& extractor);
absl::StatusOr<Extractor> ReadExtractor(const stored::Extractor& extractor);

// A newly trained extractor as it will be once stored and read back, with its fingerprint.
absl::StatusOr<Extractor> Finalize(const Extractor& extractor);

}  // namespace earmark
