#pragma once

#include <limits>
#include <vector>

namespace earmark {

// One channel of sound. Full scale is ±1.
struct Audio {
  std::vector<float> samples;
  int sample_rate_hz = 0;

  [[nodiscard]] double seconds() const {
    return static_cast<double>(samples.size()) / sample_rate_hz;
  }
};

// A stretch of a recording.
struct Segment {
  double start_seconds = 0;
  double end_seconds = std::numeric_limits<double>::infinity();

  bool operator==(const Segment&) const = default;
};

}  // namespace earmark
