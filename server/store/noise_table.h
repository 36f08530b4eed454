#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "server/store/tenant.h"

namespace earmark::server {

inline constexpr Reason kNoiseModelExists{absl::StatusCode::kAlreadyExists, "NOISE_MODEL_EXISTS"};

// Two equal listings of one tenant stand for the same files.
struct StoredNoise {
  std::int64_t serial = 0;
  std::string name;
  std::int64_t size_bytes = 0;

  bool operator==(const StoredNoise&) const = default;
};

// The noise models that a tenant has added.
class NoiseTable {
 public:
  using RoomCheck = std::function<absl::Status(std::span<const StoredNoise>)>;

  explicit NoiseTable(const Tenant& tenant) : tenant_(tenant) {}

  // Oldest first. It reads no file, and so is cheap enough to ask before every trial.
  [[nodiscard]] absl::StatusOr<std::vector<StoredNoise>> List() const;

  // Nothing if it has been deleted.
  [[nodiscard]] absl::StatusOr<std::optional<std::string>> File(std::int64_t serial) const;

  // Adds a file under a new name if `has_room` passes those that are there.
  absl::Status Add(std::string_view name, std::string_view file, const RoomCheck& has_room) const;

  // Whether there was one of that name.
  [[nodiscard]] absl::StatusOr<bool> Delete(std::string_view name) const;

 private:
  Tenant tenant_;
};

}  // namespace earmark::server
