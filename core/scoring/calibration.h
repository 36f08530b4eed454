// Turns a raw score into a log-likelihood ratio, and a tolerated false-accept rate into a
// threshold. Both depend on the conditions: little speech or much noise blurs every score, and a
// noise that two recordings share makes their voices look alike.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "core/base/status.h"
#include "core/math/matrix.h"

namespace earmark {

// What is known of one side of a trial.
struct Conditions {
  std::optional<float> speech_seconds;
  std::optional<float> snr_db;
};

struct CalibratedScore {
  double score;
  double threshold;
};

// Every curve is linear in kTerms symmetric functions of the two sides' conditions. A raw score is
// first put on a scale where 0 is passed by 10% of impostors, and 1 by 1%, in any conditions.
struct Calibration {
  static constexpr int kTerms = 8;
  // The false-accept rates at which `tail` is measured. Rarer ones are extrapolated.
  static constexpr std::array kTailRates{0.5, 0.2, 0.1, 0.03, 0.01, 0.001};

  VectorD tenth;      // [kTerms] The raw score that 10% of impostors pass.
  VectorD hundredth;  // [kTerms] The one that 1% pass.
  VectorD tail;       // The scaled score that each of kTailRates passes.
  VectorD slope;      // [kTerms] From the scaled score to the log-likelihood ratio.
  VectorD intercept;  // [kTerms]

  // Conditions that are not known are taken to be those that set the highest bar.
  [[nodiscard]] CalibratedScore Apply(double raw_score, const Conditions& a, const Conditions& b,
                                      double false_accept_rate) const;
};

// Both sides' conditions are known in full.
struct LabelledScore {
  float raw_score;
  Conditions a;
  Conditions b;
  bool is_target;
};

absl::StatusOr<Calibration> FitCalibration(std::span<const LabelledScore> trials);

}  // namespace earmark
