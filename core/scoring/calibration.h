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
  // The side's own term of the raw score. It grows as the vector leans toward the directions in
  // which rooms and microphones differ, and a channel that both sides share passes for one voice.
  float bias = 0;
};

struct CalibratedScore {
  double score;
  double threshold;
};

// Every curve is linear in symmetric functions of the two sides' conditions.
struct Calibration {
  // Of duration and SNR; the threshold's curves also have the biases and the shared colour.
  static constexpr int kScoreTerms = 8;
  static constexpr int kThresholdTerms = kScoreTerms + 3;
  // The false-accept rates at which `tail` is measured. Rarer ones are extrapolated.
  static constexpr std::array kTailRates{0.5, 0.2, 0.1, 0.03, 0.01, 0.001};

  VectorD tenth;      // [kThresholdTerms] The raw score that 10% of impostors pass.
  VectorD hundredth;  // [kThresholdTerms] The one that 1% pass.
  VectorD tail;       // What each of kTailRates passes, on a scale where those two are 0 and 1.
  VectorD slope;      // [kScoreTerms] From the raw score to the log-likelihood ratio.
  VectorD intercept;  // [kScoreTerms]

  // Conditions that are not known are taken to be those that set the highest bar, and a shared
  // colour that is not known to be that of a mild room.
  [[nodiscard]] CalibratedScore Apply(double raw_score, const Conditions& a, const Conditions& b,
                                      double false_accept_rate,
                                      std::optional<float> shared_colour = {}) const;
};

// Both sides' conditions are known in full.
struct LabelledScore {
  float raw_score;
  Conditions a;
  Conditions b;
  bool is_target;
  // Such trials raise the threshold, but the likelihood ratio is fitted without them.
  bool shares_channel = false;
  std::optional<float> shared_colour;
};

absl::StatusOr<Calibration> FitCalibration(std::span<const LabelledScore> trials);

}  // namespace earmark
