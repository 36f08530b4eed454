#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"
#include "earmark/v1/voiceprint.pb.h"

namespace earmark::server {

inline constexpr Reason kSpeakerNotFound{absl::StatusCode::kNotFound, "SPEAKER_NOT_FOUND"};
inline constexpr Reason kNoiseModelExists{absl::StatusCode::kAlreadyExists, "NOISE_MODEL_EXISTS"};
inline constexpr Reason kStoreUnavailable{absl::StatusCode::kUnavailable, "STORE_UNAVAILABLE"};
inline constexpr Reason kStoreDamaged{absl::StatusCode::kDataLoss, "STORE_DAMAGED"};

struct StoredNoise {
  // Never given out twice, so two equal listings stand for the same files.
  std::int64_t id = 0;
  std::string name;
  std::int64_t size_bytes = 0;

  bool operator==(const StoredNoise&) const = default;
};

// Keeps each speaker's voiceprint, and the added noise models. Implementations are thread-safe.
class Store {
 public:
  using Change = std::function<absl::Status(v1::Voiceprint&)>;
  using RoomCheck = std::function<absl::Status(std::span<const StoredNoise>)>;

  virtual ~Store() = default;

  virtual absl::StatusOr<v1::Voiceprint> Get(std::string_view speaker_id) = 0;

  // Applies `change` to the speaker's voiceprint, which for a new speaker is empty, with no other
  // writer in between. On success the result outlives a loss of power; on failure, that of
  // `change` included, the store is as it was.
  virtual absl::Status Update(std::string_view speaker_id, const Change& change) = 0;

  // Oldest first. It reads no file, and so is cheap enough to ask before every trial.
  virtual absl::StatusOr<std::vector<StoredNoise>> ListNoise() = 0;

  // The file, unless it has been deleted.
  virtual absl::StatusOr<std::optional<std::string>> GetNoise(std::int64_t id) = 0;

  // Adds a file under a new name if `has_room` passes those that are there, with no other writer in
  // between.
  virtual absl::Status AddNoise(std::string_view name, std::string_view file,
                                const RoomCheck& has_room) = 0;

  // Whether there was one of that name.
  virtual absl::StatusOr<bool> DeleteNoise(std::string_view name) = 0;
};

}  // namespace earmark::server
