// The trials that a calibration is fitted on.
#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/data/trial_set.h"
#include "core/training/corpus.h"

namespace earmark {

// With fewer, a threshold says more of these people than of impostors.
inline constexpr std::size_t kFewestSpeakers = 8;

struct LabelledTrials {
  std::vector<std::string> speakers;  // Of each recording.
  std::vector<TrialPair> pairs;
  std::vector<bool> is_target;
};

// Where a recording, or a cut of one, comes from.
struct Origin {
  std::string_view speaker;
  std::size_t recording;
};

// Tens of thousands of pairs at most. Targets are of two recordings, if enough speakers have two.
absl::StatusOr<LabelledTrials> DrawTrials(std::span<const Origin> origins, Random random);

// A fifth of the speakers, within bounds, to keep out of training and calibrate on.
absl::StatusOr<std::set<std::string>> HoldOut(const std::set<std::string>& speakers, Random random);

struct CalibrationSet {
  LabelledTrials trials;
  std::vector<Audio> recordings;

  // The trials of the folder's file `trials`, or else drawn ones; of the `wanted` speakers alone.
  static absl::StatusOr<CalibrationSet> Load(
      const std::filesystem::path& directory, int sample_rate_hz,
      const SpeakerFilter& wanted = [](const auto&) { return true; });
  static absl::StatusOr<CalibrationSet> Draw(const Corpus& corpus);
};

}  // namespace earmark
