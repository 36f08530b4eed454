#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/engine/trial.h"

namespace earmark {

class Side;
struct Model;

struct ModelInfo {
  std::string name;
  std::string extractor_fingerprint;
  int sample_rate_hz = 0;
  int components = 0;
  int dimension = 0;
  std::vector<std::string> noise_models;
};

// The folder of the models that ship with the running program.
std::filesystem::path ShippedModelsDirectory();

// The whole path from audio or vectors to a decision. Immutable, so one Engine serves all threads.
class Engine {
 public:
  // `models` is widest first, and not empty.
  explicit Engine(std::vector<Model> models, EngineOptions options = {});

  // Loads and validates every *.model file in `directory`.
  static absl::StatusOr<Engine> Load(const std::filesystem::path& directory,
                                     const EngineOptions& options = {});

  // Whether `probe` is the voice of `enrolment`. Malformed input is an error; well-formed input
  // that cannot be judged, such as silence, gives an inconclusive verdict.
  absl::StatusOr<Verdict> Verify(const Input& enrolment, const Input& probe,
                                 const TrialOptions& options = {}) const;

  // A voiceprint for every model that the input covers, or for the named one alone. Input that
  // cannot be judged is an error here. Voiceprints are joined by appending their recordings.
  absl::StatusOr<v1::Voiceprint> Extract(const Input& input, std::string_view model = {}) const;

  // Whether its entries have the dimension of the extractors that they name.
  [[nodiscard]] absl::Status CheckFits(const NoiseModel& noise) const;

  // Widest first.
  [[nodiscard]] std::vector<ModelInfo> Describe() const;

  // The first steps of Verify, for callers that use one side in many trials. See embedding.h.
  absl::StatusOr<Side> Open(const Input& input, std::string_view default_model = {}) const;
  // The model that `options` names, or else the widest, for which `covered` holds.
  absl::StatusOr<const Model*> ChooseModel(const std::function<bool(const Model&)>& covered,
                                           const TrialOptions& options) const;
  // The one that a side would have in a trial against itself.
  absl::StatusOr<const Model*> ChooseModel(const Side& side, const TrialOptions& options) const;

  [[nodiscard]] const std::vector<Model>& models() const { return *models_; }
  [[nodiscard]] const EngineOptions& options() const { return options_; }

 private:
  std::shared_ptr<const std::vector<Model>> models_;
  EngineOptions options_;
};

}  // namespace earmark
