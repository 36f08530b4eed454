// Open-set identification: whose voice a probe is, among many, if it is anyone's.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/engine/engine.h"

namespace earmark {

struct Candidate {
  std::string name;
  // As Engine::Verify would give it, but for a threshold that allows for the gallery's size.
  Verdict verdict;
};

struct Identification {
  // The highest score first. The voice is the first one's if that is accepted, and else nobody's.
  std::vector<Candidate> candidates;
  // Why the probe cannot be judged, if it cannot.
  absl::Status reason;
  int compared = 0;
  // Those that share no loaded model with the probe.
  int skipped = 0;
};

// Voices that are compensated and laid out in memory ahead of time, so that a search is one pass
// over them. Const methods may run side by side. The engine must outlive it.
class Gallery {
 public:
  // `options` says how to compensate, here and in every search.
  Gallery(const Engine& engine, TrialOptions options);
  Gallery(Gallery&&) noexcept;
  Gallery& operator=(Gallery&&) noexcept;
  ~Gallery();

  // Takes the place of any voice with that key. One that the engine cannot score is kept as
  // skipped, so that it does not stand in the way of the others.
  void Put(std::int64_t key, std::string name, const v1::Voiceprint& voiceprint);
  void Remove(std::int64_t key);

  // The best `count` voices. `options` may differ from the gallery's in the false-accept rate,
  // which is that of taking a stranger for any of the voices, and in the model.
  [[nodiscard]] absl::StatusOr<Identification> Identify(const Input& probe, int count,
                                                        const TrialOptions& options) const;

 private:
  struct Contents;  // Keeps Eigen out of the caller's build.

  std::unique_ptr<Contents> contents_;
};

}  // namespace earmark
