// The part of a trial that knows only vectors: compensation, the score and the decision.
#pragma once

#include "core/engine/side.h"

namespace earmark {

// One side under one model, compensated and ready for any number of trials.
struct Embedding {
  const Model* model = nullptr;
  Projection projection;
  // Over all of the side's recordings.
  Conditions conditions;
  Vector colour;  // Empty unless all of them have a spectrum.
  // Whether a recording should have had PMC, but came as a vector without.
  bool lacks_pmc = false;
  // Of the last recording.
  v1::Quality quality;
  Compensation compensation;
};

// Extracts each recording's vector, moves it by the closest noise model's chain, and pools them.
// The side must cover `model`, which must outlive the result.
absl::StatusOr<Embedding> Embed(const Side& side, const Model& model, const TrialOptions& options);

// Both embeddings were made under the same model and `options`. Their projections are not read.
[[nodiscard]] const Calibration& CalibrationFor(const Embedding& enrolment, const Embedding& probe,
                                                const TrialOptions& options);

// Both embeddings were made under the same model and `options`.
[[nodiscard]] Verdict Decide(const Embedding& enrolment, const Embedding& probe,
                             const TrialOptions& options);

}  // namespace earmark
