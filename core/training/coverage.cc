#include "core/training/coverage.h"

#include <algorithm>
#include <ranges>

#include "core/engine/speech.h"

namespace earmark {
namespace {

bool HoldsForMost(const Corpus& corpus, const std::function<bool(const Audio&)>& holds) {
  const auto sample = corpus.cuts | std::views::take(20);
  return 2 * std::ranges::count_if(sample, holds, &Cut::Play) >= std::ssize(sample);
}

}  // namespace

bool Covers(const Corpus& corpus, const Model& model, std::span<const Model> models) {
  return HoldsForMost(corpus, [&](const Audio& cut) {
    const absl::StatusOr<Speech> speech = Speech::Find(cut, models);
    return speech.ok() && speech->CoversBandOf(model);
  });
}

bool FillsBand(const Corpus& corpus) {
  const MelAnalyzer mel(corpus.cuts.front().sample_rate_hz, /*bands=*/24);
  return HoldsForMost(corpus, [&](const Audio& cut) {
    return mel.BandwidthHz(mel.Analyze(cut.samples)) >=
           kBandNeeded * static_cast<float>(cut.sample_rate_hz);
  });
}

}  // namespace earmark
