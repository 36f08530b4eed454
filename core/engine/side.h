#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "core/engine/speech.h"
#include "core/engine/trial.h"

namespace earmark {

// One recording's raw vector under one model. From here on, nothing knows of audio.
struct Observation {
  Vector raw;
  Vector spectrum;  // Empty if it came as a bare vector.
  bool pmc_applied = false;
  // False for a recording that is known to be clean.
  bool maybe_noisy = true;
  v1::Quality quality;
};

// One side of a trial, checked and ready to be seen by any model that it covers. It owns its data,
// and extracts a vector only when asked for it.
class Side {
 public:
  // `models` must outlive the result. `default_model` is for a bare vector.
  static absl::StatusOr<Side> Open(const Input& input, std::span<const Model> models,
                                   const EngineOptions& options, std::string_view default_model);

  [[nodiscard]] bool Covers(const Model& model) const;

  // One for each recording that covers `model`. PMC is applied, if asked for, to noisy audio.
  [[nodiscard]] std::vector<Observation> Observe(const Model& model, bool pmc) const;

  // All that Observe could give under those of `models` that the side covers.
  [[nodiscard]] v1::Voiceprint ToVoiceprint(std::span<const Model> models) const;

 private:
  using Source = std::variant<Speech, v1::Voiceprint>;

  Side(Source source, double bypass_snr_db)
      : source_(std::move(source)), bypass_snr_db_(bypass_snr_db) {}

  [[nodiscard]] bool MaybeNoisy(const v1::Quality& quality) const {
    return !quality.has_snr_db() || quality.snr_db() <= bypass_snr_db_;
  }

  std::shared_ptr<Budget::Lease> lease_;  // For the memory of long speech.
  Source source_;
  double bypass_snr_db_;
};

}  // namespace earmark
