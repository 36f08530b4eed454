#include "core/training/labelled_trials.h"

#include <algorithm>
#include <cstdio>
#include <map>
#include <print>
#include <ranges>
#include <utility>

#include "core/audio/resample.h"
#include "core/base/parallel.h"
#include "core/base/progress.h"

namespace earmark {
namespace {

// They are held in memory, and each is extracted dozens of times.
constexpr std::size_t kMostRecordings = 1'200;

void AddSome(std::vector<TrialPair> pairs, std::size_t most, bool is_target, Random& random,
             LabelledTrials& trials) {
  std::ranges::shuffle(pairs, random.engine());
  trials.pairs.append_range(pairs | std::views::take(most));
  trials.is_target.resize(trials.pairs.size(), is_target);
}

CalibrationSet LoadListed(const TrialSet& listed, int sample_rate_hz, const SpeakerFilter& wanted) {
  Progress progress("Reading the calibration speech", listed.utterances.size());
  std::vector<Audio> recordings = ParallelMap(listed.utterances.size(), [&](std::size_t i) {
    progress.Step();
    if (!wanted(listed.utterances[i].speaker)) return Audio();
    const absl::StatusOr<Audio> audio = LoadAudio(listed.utterances[i]);
    if (audio.ok()) return Resample(*audio, sample_rate_hz);
    std::println(stderr, "left out, with its trials: {}", MessageOf(audio.status()));
    return Audio();
  });
  CalibrationSet set;
  std::map<std::size_t, std::size_t> places;
  for (auto [i, audio] : std::views::enumerate(recordings)) {
    if (audio.samples.empty()) continue;
    places[i] = set.recordings.size();
    set.trials.speakers.push_back(listed.utterances[i].speaker);
    set.recordings.push_back(std::move(audio));
  }
  for (const auto& [trial, pair] : std::views::zip(listed.trials, listed.pairs)) {
    if (!places.contains(pair.enrolment) || !places.contains(pair.probe)) continue;
    set.trials.pairs.emplace_back(places[pair.enrolment], places[pair.probe]);
    set.trials.is_target.push_back(IsTarget(listed, trial, pair));
  }
  return set;
}

}  // namespace

absl::StatusOr<LabelledTrials> DrawTrials(std::span<const Origin> origins, Random random) {
  constexpr std::size_t kMostTargets = 4'000;
  constexpr std::size_t kMostImpostors = 40'000;
  constexpr std::size_t kEnoughTargets = 200;
  const std::set speakers(std::from_range, origins | std::views::transform(&Origin::speaker));
  if (speakers.size() < kFewestSpeakers) {
    return Error(kTooLittleData,
                 "calibration needs {} speakers, and a few dozen to be good; there are {}",
                 kFewestSpeakers, speakers.size());
  }
  std::vector<TrialPair> targets;
  std::vector<TrialPair> of_one_recording;
  std::vector<TrialPair> impostors;
  for (std::size_t a = 0; a < std::min(origins.size(), 2 * kMostRecordings); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      if (origins[a].speaker != origins[b].speaker) {
        impostors.emplace_back(a, b);
      } else {
        (origins[a].recording == origins[b].recording ? of_one_recording : targets)
            .emplace_back(a, b);
      }
    }
  }
  if (targets.size() < kEnoughTargets) targets.append_range(of_one_recording);
  if (targets.empty())
    return Error(kTooLittleData,
                 "no speaker has two recordings or a long one; name the speakers in utt2spk");
  LabelledTrials trials;
  for (const Origin& origin : origins) trials.speakers.emplace_back(origin.speaker);
  AddSome(std::move(targets), kMostTargets, true, random, trials);
  AddSome(std::move(impostors), kMostImpostors, false, random, trials);
  return trials;
}

absl::StatusOr<std::set<std::string>> HoldOut(const std::set<std::string>& speakers,
                                              Random random) {
  constexpr std::size_t kMostSpeakers = 100;
  if (speakers.size() < 2 * kFewestSpeakers) {
    return Error(kTooLittleData,
                 "training and calibration need {} speakers each, and there are {} in all",
                 kFewestSpeakers, speakers.size());
  }
  std::set<std::string> chosen;
  std::ranges::sample(speakers, std::inserter(chosen, chosen.end()),
                      std::clamp(speakers.size() / 5, kFewestSpeakers, kMostSpeakers),
                      random.engine());
  return chosen;
}

absl::StatusOr<CalibrationSet> CalibrationSet::Load(const std::filesystem::path& directory,
                                                    int sample_rate_hz,
                                                    const SpeakerFilter& wanted) {
  if (std::filesystem::exists(directory / "trials")) {
    ASSIGN_OR_RETURN(const TrialSet listed, ReadTrialSet(directory));
    if (listed.utterances.size() <= 2 * kMostRecordings)
      return LoadListed(listed, sample_rate_hz, wanted);
  }
  ASSIGN_OR_RETURN(std::vector<Utterance> utterances, ReadDataSet(directory));
  std::erase_if(utterances, [&](const Utterance& utterance) { return !wanted(utterance.speaker); });
  ASSIGN_OR_RETURN(
      const Corpus corpus,
      Corpus::Load(utterances, {.sample_rate_hz = sample_rate_hz, .most_cuts = kMostRecordings},
                   Random(0)));
  return Draw(corpus);
}

absl::StatusOr<CalibrationSet> CalibrationSet::Draw(const Corpus& corpus) {
  std::vector<Origin> origins;
  for (const Cut& cut : corpus.cuts | std::views::take(kMostRecordings))
    origins.emplace_back(corpus.speakers[cut.speaker], cut.recording);
  ASSIGN_OR_RETURN(LabelledTrials trials, DrawTrials(origins, Random(0)));
  return CalibrationSet{.trials = std::move(trials),
                        .recordings = ParallelMap(
                            origins.size(), [&](std::size_t i) { return corpus.cuts[i].Play(); })};
}

}  // namespace earmark
