#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "core/base/sex.h"
#include "core/math/network.h"
#include "core/model/extractor.h"
#include "core/noise/database.h"
#include "core/scoring/backend.h"
#include "core/scoring/calibration.h"
#include "core/scoring/colour.h"

namespace earmark {

// Everything that judges the audio of one bandwidth. It is not changed once trained or loaded, so
// all threads share one.
struct Model {
  std::string name;
  Network detector;
  Extractor extractor;
  // Taken off every raw vector first. Zero, unless the model was adapted.
  Vector offset = Vector::Zero(extractor.dimension());
  // The distribution of clean vectors: I-MAP's prior, and the entry that changes nothing.
  Gaussian prior;
  Density clean;
  std::vector<NoiseModel> noise_models;
  Backend backend;
  // Indexed by Method.
  std::array<Calibration, kMethodNames.size()> calibrations;
  UsualSpectra usual_spectra;
  // If it takes only vectors, the lengths between which it can judge one.
  float shortest_vector = 0;
  float longest_vector = 0;
  // Whose voices it judges.
  Sex sex = Sex::kEither;

  // 0 if it takes only vectors.
  [[nodiscard]] int sample_rate_hz() const {
    return extractor.takes_audio() ? extractor.mel().sample_rate_hz() : 0;
  }
};

// Whether the entry was fitted on the vectors of the model's extractor.
[[nodiscard]] inline bool Serves(const NoiseEntry& entry, const Model& model) {
  return entry.kind().extractor_fingerprint == model.extractor.fingerprint;
}

// The model of the other sex whose features are of the same kind, or null.
[[nodiscard]] const Model* CounterpartOf(const Model& model, std::span<const Model> models);

// Those of `models`, which is widest first, that take audio. It is an error if there is none.
absl::StatusOr<std::span<const Model>> AudioModels(std::span<const Model> models);

}  // namespace earmark
