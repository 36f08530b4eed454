#include "core/engine/one_voice.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <vector>

#include "core/engine/batch.h"
#include "core/engine/side.h"

namespace earmark {
namespace {

// The likelihood ratio that counts as clear. A much lower one would let most other voices in.
constexpr double kClearRatio = 1.0 / 3;

struct Single {
  v1::Voiceprint voiceprint;
  std::ptrdiff_t input;

  [[nodiscard]] float seconds() const {
    return voiceprint.recordings(0).quality().speech_seconds();
  }
};

// Each recording that the engine can score, as a voiceprint of its own.
std::vector<Single> Split(const Engine& engine, std::span<const v1::Voiceprint> inputs) {
  std::vector<Single> singles;
  for (const auto& [place, input] : std::views::enumerate(inputs)) {
    for (const v1::Recording& recording : input.recordings()) {
      Single single{.input = place};
      single.voiceprint.set_format_version(input.format_version());
      *single.voiceprint.add_recordings() = recording;
      if (engine.Open(single.voiceprint).ok()) singles.push_back(std::move(single));
    }
  }
  return singles;
}

}  // namespace

absl::Status CheckOneVoice(const Engine& engine, const v1::Voiceprint& enrolled,
                           std::span<const v1::Voiceprint> inputs, const TrialOptions& options) {
  const std::vector<Single> singles = Split(engine, inputs);
  const bool is_known = engine.Open(enrolled).ok();
  if (singles.size() < (is_known ? 1U : 2U)) return absl::OkStatus();

  const Input known =
      is_known ? enrolled : std::ranges::max_element(singles, {}, &Single::seconds)->voiceprint;
  const std::vector<Input> probes(std::from_range,
                                  singles | std::views::transform(&Single::voiceprint));
  ASSIGN_OR_RETURN(const BatchScores batch, ScoreBatch(engine, {&known, 1}, probes, options));
  for (const auto& [single, score] : std::views::zip(singles, batch.scores)) {
    const char* other = is_known ? "the one that is enrolled" : "the longest input's";
    if (std::isnan(score)) {
      return Error(kNotComparable, "inputs[{}]: no model can compare its voice with {}",
                   single.input, other);
    }
    if (score < std::log(kClearRatio)) {
      return Error(kAnotherVoice, "inputs[{}]: it is clearly another voice than {} (score {:.1f})",
                   single.input, other, score);
    }
  }
  return absl::OkStatus();
}

}  // namespace earmark
