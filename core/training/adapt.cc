#include "core/training/adapt.h"

#include <map>
#include <ranges>
#include <vector>

#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/training/noise_learning.h"

namespace earmark {
namespace {

struct Sample {
  Observation observation;
  int speaker;
};

absl::Status AdaptTo(std::span<const Sample> samples, Model& model) {
  // What the prior already knows counts as so many vectors for each dimension.
  constexpr double kKnownVectors = 20;
  const std::vector owners(std::from_range, samples | std::views::transform(&Sample::speaker));
  Matrix vectors(samples.size(), model.extractor.dimension());
  for (const auto& [row, sample] : std::views::enumerate(samples))
    vectors.row(row) = sample.observation.raw;

  // Each speaker counts once in the mean, so that a talkative one is not taken for the room.
  Moments voices;
  for (const SpeakerVectors& speaker : BySpeaker(vectors, owners))
    voices.Add(speaker.vectors.colwise().mean());
  model.offset = (voices.Fit().mean - model.prior.mean).cast<float>();
  const auto count = static_cast<double>(vectors.rows());
  const double share = count / (count + kKnownVectors * static_cast<double>(vectors.cols()));
  RETURN_IF_ERROR(SetPrior({.mean = model.prior.mean,
                            .covariance = (1 - share) * model.prior.covariance +
                                          share * FitGaussian(vectors).covariance},
                           model));

  for (const auto& [row, sample] : std::views::enumerate(samples)) {
    const Observation& seen = sample.observation;
    const Vector moved = seen.raw - model.offset;
    vectors.row(row) = seen.maybe_noisy ? AsServed(moved, seen.pmc_applied, model) : moved;
  }
  const std::vector<SpeakerVectors> grouped = BySpeaker(vectors, owners);
  model.backend = AdaptBackend(model.backend, SequenceOf(grouped));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<StandIns> Adapt(std::span<const std::string> speakers,
                               const std::function<absl::StatusOr<Side>(std::size_t)>& open,
                               Model& model) {
  constexpr std::size_t kFewestSamples = 50;
  constexpr int kFolds = 4;
  Progress progress("Adapting", speakers.size());
  const auto observed =
      ParallelMap(speakers.size(), [&](std::size_t i) -> absl::StatusOr<std::vector<Observation>> {
        progress.Step();
        ASSIGN_OR_RETURN(const Side side, open(i));
        return side.Observe(model, /*pmc=*/true);
      });
  std::vector<Sample> samples;
  std::map<std::string, int> numbers;
  absl::Status refusal;
  for (const auto& [speaker, observations] : std::views::zip(speakers, observed)) {
    refusal.Update(observations.status());
    if (!observations.ok()) continue;
    const int number = numbers.try_emplace(speaker, numbers.size()).first->second;
    for (const Observation& each : *observations) samples.emplace_back(each, number);
  }
  if (samples.size() < kFewestSamples || numbers.size() < kFewestSpeakers) {
    return Error(kTooLittleData,
                 "adapting needs {} samples of speech, such as cuts of 9 s, by {} speakers; {} by "
                 "{} are usable{}{}",
                 kFewestSamples, kFewestSpeakers, samples.size(), numbers.size(),
                 refusal.ok() ? "" : ". Of another: ", MessageOf(refusal));
  }

  std::vector<Model> folds(kFolds, model);
  for (auto [fold, stand_in] : std::views::enumerate(folds)) {
    std::vector<Sample> others = samples;
    std::erase_if(others, [&](const Sample& sample) { return sample.speaker % kFolds == fold; });
    RETURN_IF_ERROR(AdaptTo(others, stand_in));
  }
  RETURN_IF_ERROR(AdaptTo(samples, model));
  return [folds = std::move(folds), numbers](const std::string& speaker) mutable -> Model& {
    return folds[numbers.contains(speaker) ? numbers.at(speaker) % kFolds : 0];
  };
}

}  // namespace earmark
