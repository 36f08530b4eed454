// Measures methods of compensation on a data set's trials, as it is and with noise added.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/evaluation/bootstrap.h"
#include "core/evaluation/conditions.h"

namespace earmark {

// What to measure. Its errors name the flags of `earmark-model evaluate`.
struct EvaluationPlan {
  std::filesystem::path directory;
  std::vector<Method> methods{Method::kNone, kDefaultMethod};
  // Each noise at each SNR is a condition.
  std::vector<std::filesystem::path> noises;
  std::vector<double> snrs_db;
  // In place of those, one condition that draws a noise and an SNR for each recording.
  bool mixed = false;
  // For each noise, the file of a noise model to use in place of the database; or none at all.
  std::vector<std::filesystem::path> learned;
  Treatment treatment;
  std::uint64_t seed = 0;

  [[nodiscard]] absl::Status Validate() const;
};

// One method in one condition, or its mean over the noisy ones.
struct Result {
  std::string condition;
  // Set where the condition is one noise at one SNR.
  std::string noise;
  std::optional<double> snr_db;
  Method method = Method::kNone;
  PerMeasure<Estimate> estimates;
  // Summed for a mean.
  std::size_t unscored = 0;
  // Empty for a mean.
  std::vector<ErrorRates> det_curve;
};

struct Evaluation {
  EvaluationPlan plan;
  TrialOptions options;
  std::size_t trials = 0;
  std::size_t targets = 0;
  int speakers = 0;
  // By condition, then by method in the plan's order.
  std::vector<Result> results;
  // For each kind of reason why a trial had no score, the first message.
  std::map<std::string, std::string> unscored_reasons;
};

// `options.method` gives way to the plan's methods.
absl::StatusOr<Evaluation> Evaluate(const Engine& engine, const EvaluationPlan& plan,
                                    const TrialOptions& options);

// Users' text with control characters and stray bytes spelt out.
[[nodiscard]] std::string Printable(std::string_view text);

}  // namespace earmark
