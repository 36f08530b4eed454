#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "core/audio/audio.h"
#include "core/base/random.h"
#include "core/base/status.h"

namespace earmark {

// What to add to a recording. Whatever it leaves open is drawn for each recording.
struct NoiseChoice {
  std::optional<std::size_t> noise;  // Its place among the Mixer's.
  double lowest_snr_db = 0;
  double highest_snr_db = 0;
};

absl::Status CheckSnrs(std::span<const double> snrs_db);

// A file with no sound is an error.
absl::StatusOr<std::vector<Audio>> LoadNoises(std::span<const std::filesystem::path> files);

// Adds noises to speech of any rate. Thread-safe.
class Mixer {
 public:
  Mixer(std::vector<Audio> noises, std::uint64_t seed)
      : noises_(std::move(noises)), random_(seed) {}

  // The draws depend on the seed and the id alone.
  [[nodiscard]] Audio Mix(const Audio& speech, std::string_view id,
                          const NoiseChoice& choice) const;

 private:
  const Audio& NoiseAt(std::size_t noise, int sample_rate_hz) const;

  const std::vector<Audio> noises_;
  const Random random_;
  mutable std::mutex mutex_;
  mutable std::map<std::pair<std::size_t, int>, Audio> resampled_;
};

}  // namespace earmark
