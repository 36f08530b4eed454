#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/base/status.h"

namespace earmark {

// Finds the channel that stands for a whole recording, from how loud each one is over time.
// Loudness, unlike the waveform, is the same whatever the polarity and the distance between two
// microphones. Picking a channel, unlike mixing, cannot cancel or colour the voice.
class ChannelPicker {
 public:
  ChannelPicker(int channels, int sample_rate_hz);

  // Takes the next samples of a channel. Channels count from 0 in this class.
  void Add(int channel, std::span<const float> samples);

  // The first of the loud channels, or an error if another one carries a different sound. While
  // the audio is unfinished that goes for a silent one too, since it may be waiting for its turn.
  [[nodiscard]] absl::StatusOr<int> Pick(bool unfinished) const;

 private:
  struct Meter {
    std::vector<double> envelope;  // The standard deviation of each finished window.
    std::size_t count = 0;         // These three describe the unfinished one.
    double sum = 0;
    double sum_of_squares = 0;

    [[nodiscard]] double Deviation() const;
  };

  std::size_t window_samples_;
  std::vector<Meter> meters_;
};

}  // namespace earmark
