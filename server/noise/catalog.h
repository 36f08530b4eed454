#pragma once

#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "core/engine/engine.h"
#include "earmark/v1/earmark.pb.h"
#include "server/base/replaceable.h"
#include "server/noise/limits.h"
#include "server/store/noise_table.h"

namespace earmark::server {

inline constexpr Reason kShippedNoiseModel{absl::StatusCode::kFailedPrecondition,
                                           "SHIPPED_NOISE_MODEL"};
inline constexpr Reason kTooManyNoiseModels{absl::StatusCode::kOutOfRange, "TOO_MANY_NOISE_MODELS"};

// The noise models that a tenant's trials can use: the engine's own, and those in the store. The
// store alone says which were added, and is asked each time, so servers that share it agree at
// once. A file is parsed once. Thread-safe. The engine and the tenant must outlive it.
class NoiseCatalog {
 public:
  NoiseCatalog(const Engine& engine, const Tenant& tenant, const NoiseLimits& limits);

  // The usable added models, which last as long as the caller holds them. While the store is away
  // they are those last seen, so that a trial with no stored speaker still gets its answer.
  std::vector<std::shared_ptr<const NoiseModel>> Added();

  absl::StatusOr<std::vector<v1::NoiseModel>> List();
  // An empty `name` stands for the one in the file.
  absl::StatusOr<v1::NoiseModel> Create(std::string_view file, std::string_view name);
  absl::Status Delete(std::string_view name);

 private:
  struct Loaded {
    StoredNoise stored;
    absl::StatusOr<std::shared_ptr<const NoiseModel>> model;  // Or why it is unusable.
  };
  using Snapshot = std::shared_ptr<const std::vector<Loaded>>;

  absl::StatusOr<Snapshot> Current();
  absl::StatusOr<Snapshot> Reload();
  // With only the entries that a loaded model can use.
  [[nodiscard]] absl::StatusOr<std::shared_ptr<const NoiseModel>> Parse(
      std::string_view file, std::string_view name) const;
  [[nodiscard]] absl::Status CheckNotShipped(std::string_view name) const;

  const Engine& engine_;
  const NoiseTable table_;
  const NoiseLimits limits_;
  const std::vector<v1::NoiseModel> shipped_;
  std::mutex reloading_;
  Replaceable<const std::vector<Loaded>> snapshot_{std::make_shared<std::vector<Loaded>>()};
};

}  // namespace earmark::server
