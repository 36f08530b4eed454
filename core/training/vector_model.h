// Models without an extractor, for vectors that the callers make with their own.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/base/random.h"
#include "core/data/data_set.h"
#include "core/training/calibrate.h"

namespace earmark {

// Vectors of recordings in one noise. Each has the id of its clean twin.
struct NoisyVectors {
  std::string name;
  std::vector<Utterance> vectors;
};

// All lists are sorted by id. The name stands for the callers' extractor: models of one name and
// dimension take each other's voiceprints.
absl::StatusOr<Model> TrainVectorModel(const std::string& name, std::span<const Utterance> clean,
                                       std::span<const NoisyVectors> noises, const Random& random);

// On trials that are drawn among `vectors`, as they are and in each of `noises`.
absl::Status CalibrateOnVectors(std::span<const Utterance> vectors,
                                std::span<const NoisyVectors> noises, const Random& random,
                                Model& model, const StandIns& stand_ins = {});

}  // namespace earmark
