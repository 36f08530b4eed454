// Many trials among the same recordings, with the results that Engine::Verify would give.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "core/data/trial_set.h"
#include "core/engine/engine.h"
#include "core/engine/side.h"

namespace earmark {

// The side of a data set's recording or vector. An error names it.
absl::StatusOr<Side> Open(const Engine& engine, const Utterance& utterance,
                          std::string_view default_model);

// Gives the side of a recording, through Engine::Open. It is called from several threads: once for
// each recording in a trial, and again for one that meets a recording of a narrower band.
using SideSource = std::function<absl::StatusOr<Side>(std::size_t recording)>;

// A verdict for each trial, on all cores. A recording that fails, for whatever reason, makes its
// trials inconclusive; only bad options are an error.
absl::StatusOr<std::vector<Verdict>> VerifyAll(const Engine& engine, const SideSource& source,
                                               std::span<const TrialPair> trials,
                                               const TrialOptions& options);

}  // namespace earmark
