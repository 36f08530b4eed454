#include "core/training/corpus.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <print>
#include <ranges>
#include <set>

#include "core/audio/resample.h"
#include "core/engine/reasons.h"
#include "core/features/digital_silence.h"
#include "core/training/records.h"

namespace earmark {
namespace {

// A record has one of these marks, and then its samples in 16 bits or why there are none.
constexpr std::string_view kSamples = "++";
constexpr std::string_view kFailure = "!!";

absl::StatusOr<Audio> Decoded(const Utterance& utterance, int sample_rate_hz) {
  constexpr AudioLimits kLimits{.max_seconds = 4 * 3600};
  ASSIGN_OR_RETURN(const Audio audio, LoadAudio(utterance, kLimits));
  RETURN_IF_ERROR(InContext(utterance.id, CheckFinite(audio)));
  return Resample(WithoutDigitalSilence(audio), sample_rate_hz);
}

std::string RecordOf(const absl::StatusOr<Audio>& audio) {
  if (!audio.ok()) return std::string(kFailure).append(MessageOf(audio.status()));
  return std::string(kSamples) +
         ToRecord<Eigen::half>(Matrix::Map(audio->samples.data(), 1, std::ssize(audio->samples)));
}

void AddCuts(std::size_t recording, int speaker, const CorpusOptions& options, Corpus& corpus) {
  constexpr double kShortestSeconds = 1;
  const int rate = options.sample_rate_hz;
  const std::size_t samples =
      (corpus.recordings->LengthOf(recording) - kSamples.size()) / sizeof(Eigen::half);
  const double seconds = static_cast<double>(samples) / rate;
  if (seconds < kShortestSeconds) return;
  const std::size_t count = std::max(1L, std::lround(seconds / options.cut_seconds));
  for (std::size_t i = 0; i < count; ++i) {
    corpus.cuts.emplace_back(speaker, rate, corpus.recordings.get(), recording,
                             i * (samples / count), samples / count, rate);
  }
}

// How many recordings in all will fill the corpus, to judge by those that were opened so far.
std::size_t LikelyNeeded(std::size_t opened, std::size_t cuts, const CorpusOptions& options) {
  constexpr std::size_t kFewest = 16;
  if (options.most_cuts == SIZE_MAX) return SIZE_MAX;
  return kFewest + (cuts == 0 ? opened : opened * options.most_cuts / cuts);
}

}  // namespace

Audio Cut::Play() const {
  const std::string bytes =
      recordings->Read(recording, kSamples.size() + first_sample * sizeof(Eigen::half),
                       samples * sizeof(Eigen::half));
  const Matrix column = FromRecord<Eigen::half>(bytes, 1);
  Audio audio{.samples = {column.data(), column.data() + samples},
              .sample_rate_hz = stored_rate_hz};
  if (sample_rate_hz != stored_rate_hz) return Resample(audio, sample_rate_hz);
  return audio;
}

absl::StatusOr<Corpus> Corpus::Load(std::span<const Utterance> utterances,
                                    const CorpusOptions& options, Random random) {
  Corpus corpus{.recordings = std::make_shared<Journal>(options.journal)};
  std::map<std::string_view, int> numbers;
  std::vector<const Utterance*> order;
  for (const Utterance& utterance : utterances) {
    if (!utterance.vector.empty()) return LoadAudio(utterance).status();
    if (numbers.emplace(utterance.speaker, corpus.speakers.size()).second)
      corpus.speakers.push_back(utterance.speaker);
    order.push_back(&utterance);
  }
  std::ranges::shuffle(order, random.engine());

  std::size_t unreadable = 0;
  for (std::size_t next = 0; next < order.size() && corpus.cuts.size() < options.most_cuts;) {
    const std::size_t end = std::min(LikelyNeeded(next, corpus.cuts.size(), options), order.size());
    corpus.recordings->Fill("Reading speech", end, [&](std::size_t i) {
      return RecordOf(Decoded(*order[i], options.sample_rate_hz));
    });
    for (; next < end; ++next) {
      if (corpus.recordings->Read(next, 0, kSamples.size()) == kSamples) {
        AddCuts(next, numbers.at(order[next]->speaker), options, corpus);
      } else {
        std::println(stderr, "left out: {}", corpus.recordings->Read(next, kFailure.size()));
        ++unreadable;
      }
    }
  }
  if (unreadable > 0)
    std::println(stderr, "{} of {} recordings could not be read", unreadable, order.size());
  if (corpus.cuts.empty()) return Error(kTooLittleData, "no recording has a second of sound");
  std::ranges::shuffle(corpus.cuts, random.engine());
  if (corpus.cuts.size() > options.most_cuts) corpus.cuts.resize(options.most_cuts);
  return corpus;
}

Corpus Corpus::At(int sample_rate_hz) const {
  Corpus copy = *this;
  for (Cut& cut : copy.cuts) cut.sample_rate_hz = sample_rate_hz;
  return copy;
}

Corpus Corpus::OfSpeakers(const SpeakerFilter& wanted) const {
  Corpus part = *this;
  std::erase_if(part.cuts, [&](const Cut& cut) { return !wanted(speakers[cut.speaker]); });
  return part;
}

std::set<std::string> Corpus::SpeakersHeard() const {
  std::set<std::string> heard;
  for (const Cut& cut : cuts) heard.insert(speakers[cut.speaker]);
  return heard;
}

double Corpus::seconds() const {
  double total = 0;
  for (const Cut& cut : cuts) total += static_cast<double>(cut.samples) / cut.stored_rate_hz;
  return total;
}

}  // namespace earmark
