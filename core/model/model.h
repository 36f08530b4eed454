#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/math/network.h"
#include "core/model/extractor.h"
#include "core/noise/database.h"
#include "core/scoring/backend.h"
#include "core/scoring/calibration.h"

namespace earmark {

// Everything that judges the audio of one bandwidth. It is not changed once trained or loaded, so
// all threads share one.
struct Model {
  std::string name;
  Network detector;
  Extractor extractor;
  // The distribution of clean vectors: I-MAP's prior, and the entry that changes nothing.
  Gaussian prior;
  Density clean;
  std::vector<NoiseModel> noise_models;
  Backend backend;
  // Indexed by Method.
  std::array<Calibration, kMethodNames.size()> calibrations;

  [[nodiscard]] int sample_rate_hz() const { return extractor.mel().sample_rate_hz(); }
};

}  // namespace earmark
