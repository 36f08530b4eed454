#include "core/training/corpus.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <utility>

#include "core/audio/resample.h"
#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/features/digital_silence.h"

namespace earmark {
namespace {

Cut ToCut(int speaker, int sample_rate_hz, std::span<const float> samples) {
  return {.speaker = speaker,
          .sample_rate_hz = sample_rate_hz,
          .samples = Vector::Map(samples.data(), std::ssize(samples)).cast<Eigen::half>()};
}

absl::StatusOr<std::vector<Cut>> CutsOf(const Utterance& utterance, int speaker, int sample_rate_hz,
                                        double cut_seconds) {
  constexpr double kShortestSeconds = 1;
  constexpr AudioLimits kLimits{.max_seconds = 4 * 3600};
  ASSIGN_OR_RETURN(const Audio decoded, LoadAudio(utterance, kLimits));
  if (!AllFinite(Vector::Map(decoded.samples.data(), std::ssize(decoded.samples)))) {
    return Error(kDamagedAudio, "{} has NaN or infinite samples", utterance.path.string());
  }
  const Audio audio = Resample(WithoutDigitalSilence(decoded), sample_rate_hz);
  std::vector<Cut> cuts;
  if (audio.seconds() < kShortestSeconds) return cuts;
  const std::size_t count = std::max(1L, std::lround(audio.seconds() / cut_seconds));
  const std::size_t length = audio.samples.size() / count;
  for (std::size_t i = 0; i < count; ++i) {
    cuts.push_back(
        ToCut(speaker, sample_rate_hz, std::span(audio.samples).subspan(i * length, length)));
  }
  return cuts;
}

}  // namespace

Audio Cut::Play() const {
  Audio audio{.samples = std::vector<float>(samples.size()), .sample_rate_hz = sample_rate_hz};
  Vector::Map(audio.samples.data(), samples.size()) = samples.cast<float>();
  return audio;
}

absl::StatusOr<Corpus> Corpus::Load(std::span<const Utterance> utterances, int sample_rate_hz,
                                    double cut_seconds, Random random, std::size_t most_cuts) {
  Corpus corpus;
  std::map<std::string, int> numbers;
  for (const Utterance& utterance : utterances) {
    if (numbers.emplace(utterance.speaker, corpus.speakers.size()).second) {
      corpus.speakers.push_back(utterance.speaker);
    }
  }
  std::vector<Utterance> order(std::from_range, utterances);
  std::ranges::shuffle(order, random.engine());

  constexpr std::size_t kBatch = 64;
  Progress progress("Reading speech", order.size());
  for (const auto batch : order | std::views::chunk(kBatch)) {
    if (corpus.cuts.size() >= most_cuts) break;
    for (auto& loaded : ParallelMap(batch.size(), [&](std::ptrdiff_t i) {
           progress.Step();
           return CutsOf(batch[i], numbers.at(batch[i].speaker), sample_rate_hz, cut_seconds);
         })) {
      ASSIGN_OR_RETURN(std::vector<Cut> cuts, std::move(loaded));
      corpus.cuts.append_range(cuts | std::views::as_rvalue);
    }
  }
  // Any leading part of the cuts is then a fair sample.
  std::ranges::shuffle(corpus.cuts, random.engine());
  if (corpus.cuts.size() > most_cuts) corpus.cuts.resize(most_cuts);
  return corpus;
}

void Corpus::Resample(int sample_rate_hz) {
  ParallelFor(cuts.size(), [&](std::size_t i) {
    if (cuts[i].sample_rate_hz == sample_rate_hz) return;
    const Audio audio = earmark::Resample(cuts[i].Play(), sample_rate_hz);
    cuts[i] = ToCut(cuts[i].speaker, sample_rate_hz, audio.samples);
  });
}

}  // namespace earmark
