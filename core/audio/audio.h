#pragma once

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

}  // namespace earmark
