#pragma once

namespace earmark::server {

// For all added noise models together. Each is held in memory, and weighed in every noisy trial.
struct NoiseLimits {
  int max_models = 16;
  int max_mib = 32;

  [[nodiscard]] int max_bytes() const { return max_mib * 1024 * 1024; }
};

}  // namespace earmark::server
