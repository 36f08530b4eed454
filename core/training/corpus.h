#pragma once

#include <filesystem>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/base/journal.h"
#include "core/base/random.h"
#include "core/data/data_set.h"
#include "core/data/sexes.h"

namespace earmark {

// A stretch of one speaker's recording. Its corpus must outlive it.
struct Cut {
  int speaker;  // Numbered from 0.
  int sample_rate_hz;
  const Journal* recordings;
  std::size_t recording;
  std::size_t first_sample;
  std::size_t samples;
  int stored_rate_hz;

  [[nodiscard]] Audio Play() const;
};

struct CorpusOptions {
  int sample_rate_hz = 0;
  double cut_seconds = 9;
  // Once so many are in hand, no more recordings are opened.
  std::size_t most_cuts = SIZE_MAX;
  // Where the decoded speech is kept for a later run. By default, in a temporary file.
  std::filesystem::path journal;
};

// Clean speech, decoded once onto the disk, and split into cuts of about one length.
struct Corpus {
  std::vector<std::string> speakers;
  std::vector<Cut> cuts;  // Any leading part of them is a fair sample.
  std::shared_ptr<Journal> recordings;

  // Digital silence is left out. So is a recording that cannot be read, which standard error
  // names. There is at least one cut.
  static absl::StatusOr<Corpus> Load(std::span<const Utterance> utterances,
                                     const CorpusOptions& options, Random random);

  // The same cuts, played at another rate.
  [[nodiscard]] Corpus At(int sample_rate_hz) const;
  [[nodiscard]] Corpus OfSpeakers(const SpeakerFilter& wanted) const;

  [[nodiscard]] std::set<std::string> SpeakersHeard() const;
  [[nodiscard]] double seconds() const;
};

}  // namespace earmark
