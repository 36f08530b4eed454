#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace earmark::server {

// What a call did, for the log and the metrics. It has no place for audio, a vector or a score.
struct Report {
  // The stored speakers that it was about.
  std::vector<std::string> speakers;
  // The one that was added or deleted, or that was applied to the probe.
  std::string noise_model;
  // Of a trial.
  std::string_view decision;
  std::optional<float> snr_db;
};

}  // namespace earmark::server
