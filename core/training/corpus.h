#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/base/random.h"
#include "core/data/data_set.h"
#include "core/math/matrix.h"

namespace earmark {

// A stretch of one speaker's recording.
struct Cut {
  int speaker;  // Numbered from 0.
  int sample_rate_hz;
  Eigen::VectorX<Eigen::half> samples;  // Hours of them are held at once.

  [[nodiscard]] Audio Play() const;
};

// Clean speech, decoded once and split into cuts of about one length.
struct Corpus {
  std::vector<std::string> speakers;
  std::vector<Cut> cuts;

  // Digital silence is left out. Once `most_cuts` are in hand, no more recordings are opened;
  // `random` sets their order.
  static absl::StatusOr<Corpus> Load(std::span<const Utterance> utterances, int sample_rate_hz,
                                     double cut_seconds, Random random,
                                     std::size_t most_cuts = SIZE_MAX);

  // Converts every cut, in place.
  void Resample(int sample_rate_hz);
};

}  // namespace earmark
